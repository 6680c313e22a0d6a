package aim

import (
	"fmt"
	"math"
	"slices"

	"edged/console/api"
)

const (
	// goodSize is where strangers begin to be told apart, with a little to spare.
	goodSize = 40
	mostTurn = 30
	mostRoll = 15
	// In Pointing'04, the nose's tip lies at 0.52 of the way from the eyes to the mouth in a level face, and at these
	// in one that is tilted by 30°. Noses differ by nearly as much, so only a steep view shows.
	noseFromBelow, noseFromAbove = 0.38, 0.63

	darkHighlights, glaringMiddle = 60, 248
	// A face is against the light if much around it is nearly white, and its own highlights are far darker.
	brightBehind, backlitHighlights = 235, 90
)

// typical takes each median, so that one visitor who looked away does not count.
func typical(all []measure) measure {
	median := func(of func(measure) float64) float64 {
		values := make([]float64, len(all))
		for i, m := range all {
			values[i] = of(m)
		}
		return quantile(values, 0.5)
	}
	return measure{
		size:       median(func(m measure) float64 { return m.size }),
		turn:       median(func(m measure) float64 { return m.turn }),
		roll:       median(func(m measure) float64 { return m.roll }),
		nose:       median(func(m measure) float64 { return m.nose }),
		highlights: median(func(m measure) float64 { return m.highlights }),
		middle:     median(func(m measure) float64 { return m.middle }),
		behind:     median(func(m measure) float64 { return m.behind }),
	}
}

func quantile(values []float64, share float64) float64 {
	slices.Sort(values)
	return values[int(share*float64(len(values)-1))]
}

func (m measure) onSize() api.AimFinding {
	f := api.AimFinding{Aspect: "size", Good: m.size >= goodSize, Text: "faces are large enough"}
	if !f.Good {
		f.Text = fmt.Sprintf("faces reach about %.0f px and should reach %d; move the camera closer, zoom in, or use a larger picture", math.Floor(m.size), goodSize)
	}
	return f
}

func (m measure) onAngle() api.AimFinding {
	f := api.AimFinding{Aspect: "angle"}
	switch {
	case m.turn > mostTurn:
		f.Text = fmt.Sprintf("faces are seen from the side, by about %.0f°; put the camera where people walk towards it", m.turn)
	case m.nose > noseFromAbove:
		f.Text = "faces seem to be seen from above; mount the camera lower, near eye level"
	case m.nose < noseFromBelow:
		f.Text = "faces seem to be seen from below; mount the camera higher, near eye level"
	case math.Abs(m.roll) > mostRoll:
		f.Text = fmt.Sprintf("faces lean by about %.0f°; turn the camera until the picture is upright", math.Abs(m.roll))
	default:
		f.Good, f.Text = true, "faces are level and look towards the camera"
	}
	return f
}

func (m measure) onLight() api.AimFinding {
	f := api.AimFinding{Aspect: "light"}
	switch {
	case m.behind > brightBehind && m.highlights < backlitHighlights:
		f.Text = "faces are dark against a bright background; aim away from the sky or window, or turn on the camera's backlight compensation"
	case m.highlights < darkHighlights:
		f.Text = "faces are too dark; add a lamp near the camera"
	case m.middle > glaringMiddle:
		f.Text = "faces are washed out; dim the lamp or the infrared light, or lower the camera's exposure"
	default:
		f.Good, f.Text = true, "faces are well lit"
	}
	return f
}
