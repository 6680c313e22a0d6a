package visit

import (
	"math/cmplx"
	"time"

	"edged/inference"
	"edged/inference/face"
	"edged/internal/picture"
)

const (
	// A face that has not moved is still checked this often, in case it changed too slowly for the motion gate.
	stillCheck = 2 * time.Second
	// The detector also follows the back of a head, so the mesh must agree this often.
	presenceCheck = 450 * time.Millisecond
	// Less of a face than this is mostly the picture's edge, repeated.
	leastInside = 0.7
	// Boxes that share more than this may each show parts of two faces.
	crossingOverlap = 0.25
)

// A track follows one box from frame to frame. Whose face it holds is for its visit to say.
type track struct {
	detection face.Detection
	velocity  complex64 // pixels a second
	face      face.Face // as last inspected
	visit     *visit    // nil until the first look

	bornAt                          time.Duration
	unfollowed                      bool // something moved in the box since it was last followed
	inView                          bool
	seenAt, followedAt, inspectedAt time.Duration
	stirred                         bool // something moved in the box since the last look
	crossing                        bool // overlaps another track now
	unproven                        bool // it crossed or was out of view, so it may hold another face now
	crossed                         bool // it overlapped another track since its last look
	misfits                         int  // looks in a row that were not of the visit's person

	looks []inference.Look // taken in this frame
	spent Spent
}

// follow moves the track to its face in a new frame.
func (t *track) follow(model *inference.Model, p *picture.Picture, at time.Duration) {
	defer timed(&t.spent.Detect, time.Now())
	guess := t.detection
	if t.inView {
		step := t.velocity * complex(float32(min(at-t.followedAt, presenceCheck).Seconds()), 0)
		guess = guess.Moved(picture.Affine{A: 1, C: real(step), E: 1, F: imag(step)})
	}
	found, ok := model.Focus(p, guess)
	if ok {
		from, to := t.detection.Box.Centre(), found.Box.Centre()
		if elapsed := float32((at - t.followedAt).Seconds()); t.inView && elapsed > 0 {
			t.velocity = (t.velocity + complex((to.X-from.X)/elapsed, (to.Y-from.Y)/elapsed)) / 2
		}
		// A face that was sure a moment ago does not become doubtful by one poor frame.
		found.Score = max(found.Score, 0.9*t.detection.Score)
		// The size of a profile's box jumps by a fifth from frame to frame, and the mesh follows it.
		if t.inView && at-t.followedAt <= sweepPause {
			found.Box = face.Square(found.Box.Centre(), (found.Box.Size()+t.detection.Box.Size())/2)
		}
		t.detection = found
	} else {
		t.velocity = 0
	}
	t.followedAt, t.unfollowed = at, false
	// After a gap the mesh must see a face again.
	if !t.inView {
		t.inspectedAt = at - presenceCheck
	}
	t.inView = ok && t.detection.Inside(p) >= leastInside
}

// inspect runs the mesh if the track is due for a look or a check, and takes the look.
func (t *track) inspect(model *inference.Model, p *picture.Picture, at time.Duration) {
	wanted := !t.crossing && t.wantsLook(at)
	if !wanted && at-t.inspectedAt < presenceCheck {
		return
	}
	began := time.Now()
	yaw := t.face.Yaw
	model.Inspect(&t.face, p, t.detection)
	if t.visit != nil && !t.unproven && at-t.inspectedAt <= presenceCheck {
		// A profile that is misread as frontal once would outweigh all the other looks.
		t.face.Yaw = (t.face.Yaw + yaw) / 2
	}
	timed(&t.spent.Mesh, began)
	t.inspectedAt, t.inView = at, t.face.Present()
	// What may be no face must still be there in the next frame before the embedder is spent on it.
	if !t.inView || !wanted || t.visit == nil && t.bornAt == at && !t.face.Certain() {
		return
	}
	defer timed(&t.spent.Describe, time.Now())
	if t.visit == nil {
		pair := model.LookTwice(p, &t.face)
		t.looks = append(t.looks, pair[:]...)
	} else {
		// Every other look is at the mirror image.
		t.looks = append(t.looks, model.Look(p, &t.face, t.visit.evidence.Looks%2 == 1))
	}
	t.stirred = false
}

// due reports whether a face that has moved must be followed in this frame. One that drifts slowly can wait for its next look.
func (t *track) due(at time.Duration) bool {
	since := at - t.followedAt
	speed := float32(cmplx.Abs(complex128(t.velocity)))
	return since >= sweepPause || !t.inView || t.wantsLook(at) || t.inspectedAt == t.bornAt ||
		speed*float32(since.Seconds()) > t.detection.Box.Size()/4
}

func (t *track) wantsLook(at time.Duration) bool {
	return t.visit == nil || t.unproven || t.misfits > 0 || t.visit.wantsLook(at, &t.detection, t.stirred)
}

func timed(total *time.Duration, since time.Time) { *total += time.Since(since) }
