package visit

import (
	"edged/gallery"
	"edged/inference"
	"edged/internal/event"
)

// A claim is what speaks for a look being of one visit's person.
type claim struct {
	person   string // whom the visit has named, if anyone
	followed bool   // the track has held the visit without a gap, a crossing or a misfit
	blank    bool   // the visit has no look to compare with

	likeness float32 // to the visit's most similar look
	// frontalLikeness is that among its frontal looks. It counts if the new look is frontal too.
	frontalLikeness float32
	bothFrontal     bool
}

// fit is how well a look suits a visit.
type fit int

const (
	foreign   fit = iota // it shows somebody else
	doubtful             // it proves nothing
	tolerated            // it proves nothing, but the face was followed and no name is at stake
	earned
)

// judge takes the look's own match with the gallery as a second witness to a name.
func (c claim) judge(alone gallery.Match, bars inference.LikenessBars) fit {
	named := c.person != ""
	switch {
	case named && alone.Decision == event.Known && alone.Person == c.person:
		return earned
	case named && alone.Decision == event.Known:
		return foreign
	case c.blank && c.followed:
		return tolerated
	case c.blank:
		return doubtful
	case c.likeness >= bars.Same && named && !c.followed && alone.Decision == event.Unknown:
		return doubtful // a look-alike
	case c.likeness >= bars.Same:
		return earned
	case c.likeness < bars.OtherTurned, c.bothFrontal && c.frontalLikeness < bars.Other:
		return foreign
	case !c.followed:
		return doubtful
	case !named:
		return tolerated
	case alone.Person == c.person && alone.Score >= confirmingScore:
		return earned
	}
	return doubtful
}

// noOwner is attribute's answer for a look that no visit gets.
const noOwner = -1

// attribute returns the claim that gets a look, and whether the look is foreign to the visit that its track followed.
// Tracks swap faces when people cross or replace each other, so position alone never carries a name.
func attribute(claims []claim, alone gallery.Match, bars inference.LikenessBars) (owner int, misfit bool) {
	owner = noOwner
	var bestFit fit
	var bestLikeness float32
	for i, c := range claims {
		f, likeness := c.judge(alone, bars), c.likeness
		if c.followed {
			misfit, likeness = f == foreign, likeness+followedBonus
		}
		if f >= tolerated && (f > bestFit || f == bestFit && likeness > bestLikeness) {
			owner, bestFit, bestLikeness = i, f, likeness
		}
	}
	return owner, misfit
}
