package inference

import "edged/inference/face"

// Squeezed is the flaw of a face from a camera whose pixels are not square. It matches its own photo poorly.
const Squeezed Flaw = "squeezed or stretched"

func (l Look) doubtingShape(f *face.Face) Look {
	if (l.Flaw.Clear() || l.Flaw == Blurred) && f.Squeezed() {
		l.Flaw = Squeezed
	}
	return l
}
