package inference

// Calibration puts one view's raw scores on the common scale: −log10 of the chance that a stranger scores as much
// against one enrolled photo. It is measured on people held out of training.
type Calibration struct {
	// Raw and Score are knots, both rising. Beyond the ends, the nearest segment continues.
	Raw, Score []float32
	// Stranger is the raw score that nearly all clearly seen, enrolled faces reach.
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

// RawOf undoes Of.
func (c *Calibration) RawOf(score float32) float32 { return interpolate(c.Score, c.Raw, score) }

// AllowForKin lowers the scores at which names are given by a margin. Training's strangers are unrelated, and a
// household's are its relatives and their children.
func (c *Calibration) AllowForKin(margin float32) {
	const unchanged, naming = 2, 4.5
	scores := []float32{0.3, 0.6, 1, unchanged, 3, naming, naming + 1}
	raws := make([]float32, len(scores))
	for i, score := range scores {
		raws[i] = c.RawOf(score + margin*min(max((score-unchanged)/(naming-unchanged), 0), 1))
	}
	c.Raw, c.Score = raws, scores
}

// line returns the straight line that the calibration follows where decisions fall.
func (c *Calibration) line() (slope, offset float32) {
	const low, high = 2, 5
	from, to := c.RawOf(low), c.RawOf(high)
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
