package inference

import (
	"math"

	"edged/inference/face"
)

// Flaw says, in plain words, why a face was not seen well enough for a poor match to mean a stranger.
type Flaw string

// The flaws.
const (
	Flawless Flaw = ""
	Small    Flaw = "too small"
	Turned   Flaw = "turned away"
	Dark     Flaw = "too dark"
	Blurred  Flaw = "blurred"
	Hidden   Flaw = "partly hidden"
	// HalfTurned is the mildest: such a face is a stranger's if it is nothing like anybody enrolled.
	HalfTurned Flaw = "half turned"
)

// Clear reports whether a face with this flaw can be called a stranger's.
func (f Flaw) Clear() bool { return f == Flawless || f == HalfTurned }

// The outputs of a Clarity matrix. Packs of format 2 have only the first.
const (
	LogDetail = iota // the log of the size whose detail the face has
	Masked           // 1 for a covered nose and mouth
	Shaded           // 1 for dark glasses
	QualityOutputs
)

const (
	covered = 0.45
	// A face is too dark by the light around it, or if it is a silhouette, which no skin is in any light to see by.
	leastLighting, silhouette = 40, 10
	mostClearTurn             = 40
	// A photo with less detail than a face of this size is as like a stranger's as like its owner's.
	leastPortraitDetail = 23
)

// quality is how well a face was seen.
type quality struct {
	detail               float32
	masked, shaded, dark bool
}

// Detail is the size that a face counts as, given the Clarity matrix's output: its own size, unless it is blurred.
func Detail(size, clarity float32) float32 {
	return min(size, float32(math.Exp(float64(max(clarity, 0)))))
}

func (d *Scorer) qualityOf(f Features) quality {
	var read [QualityOutputs]float32
	d.clarity[f.Embedder].Apply(read[:], f.network())
	q := quality{detail: Detail(f.Size, read[LogDetail]), masked: read[Masked] > covered, shaded: read[Shaded] > covered}
	if f.Embedder == ForFar {
		q.detail = min(q.detail, d.views[Near].from-1)
	}
	return q
}

func (d *Scorer) flawOf(f Features, q quality) Flaw {
	switch {
	case !d.views[d.viewOf(false, f.Size)].clear:
		return Small
	case f.Turn >= mostClearTurn:
		return Turned
	case f.Doubtful || q.masked || q.shaded:
		return Hidden
	case q.dark:
		return Dark
	case !d.views[d.viewOf(false, q.detail)].clear:
		return Blurred
	case f.Turn >= face.SurelyFrontal:
		return HalfTurned
	}
	return Flawless
}

// unfit says why the face should not be enrolled.
func (q quality) unfit() Flaw {
	switch {
	case q.masked:
		return Hidden
	case q.dark:
		return Dark
	case q.detail < leastPortraitDetail:
		return Blurred
	}
	return Flawless
}
