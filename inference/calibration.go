package inference

// Calibration puts one view's raw scores on the common scale: −log10 of the chance that a stranger scores as much
// against one enrolled photo. It is measured on people held out of training.
type Calibration struct {
	// Raw and Score are knots, both rising. Beyond the ends, the nearest segment continues.
	Raw, Score []float32
	// Stranger is the raw score that all but one in a hundred clearly seen, enrolled faces reach.
	Stranger float32
}

func (c *Calibration) valid() bool {
	if len(c.Raw) < 2 || len(c.Raw) != len(c.Score) {
		return false
	}
	for i := 1; i < len(c.Raw); i++ {
		if c.Raw[i] <= c.Raw[i-1] || c.Score[i] <= c.Score[i-1] {
			return false
		}
	}
	return true
}

// Of returns the score of a raw score.
func (c *Calibration) Of(raw float32) float32 { return interpolate(c.Raw, c.Score, raw) }

// line returns the straight line that the calibration follows where decisions fall.
func (c *Calibration) line() (slope, offset float32) {
	const low, high = 2, 5
	from, to := interpolate(c.Score, c.Raw, low), interpolate(c.Score, c.Raw, high)
	slope = (high - low) / (to - from)
	return slope, low - slope*from
}

func interpolate(xs, ys []float32, x float32) float32 {
	i := 1
	for i < len(xs)-1 && x > xs[i] {
		i++
	}
	return ys[i-1] + (x-xs[i-1])*(ys[i]-ys[i-1])/(xs[i]-xs[i-1])
}
