package inference

// LikenessBars say what a value of Look.Likeness means. They depend on the embedder, so they travel in the pack.
type LikenessBars struct {
	// Looks at one person within a visit are more alike than Same, and looks at two people seldom are.
	Same float32
	// If either is turned or small, it takes SamePoor.
	SamePoor float32
	// Frontal looks less alike than Other are of two people.
	Other float32
	// So are looks less alike than OtherTurned, if either is turned.
	OtherTurned float32
}

// LikenessBars returns the pack's.
func (d *Scorer) LikenessBars() LikenessBars { return d.likeness }
