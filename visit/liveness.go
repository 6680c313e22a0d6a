package visit

import (
	"math"

	"edged/inference"
)

// nature says whether a face is a person's or a picture's.
type nature uint8

const (
	live     nature = iota // or nothing says otherwise
	suspect                // decisions wait for more checks
	depicted               // surely a print or a screen
)

// liveness sums up the checks of a visit's face. The zero value has none.
type liveness struct {
	logChances [pictureChecks]float64 // the latest
	checks     int
	tries      int // looks since the first check, also those that could not be checked
	verdict    nature
}

func (l *liveness) add(chance float32) {
	l.logChances[l.checks%pictureChecks] = math.Log(float64(max(chance, 1e-4)))
	l.checks++
	l.skip()
}

// skip notes a look that was not checked, so that a decision does not wait for checks that never come.
func (l *liveness) skip() {
	if l.checks == 0 {
		return
	}
	l.tries++
	switch chance := l.chance(); {
	case l.verdict == depicted && chance < redeemingChance:
	case l.tries < pictureChecks && chance < suspectChance:
		l.verdict = suspect
	case chance < pictureChance:
		l.verdict = depicted
	default:
		l.verdict = live
	}
}

func (l *liveness) chance() float64 {
	var sum float64
	for _, logChance := range l.logChances {
		sum += logChance
	}
	return math.Exp(sum / float64(min(l.checks, pictureChecks)))
}

func (l *liveness) nature(ending bool) nature {
	switch {
	case l.verdict != suspect || !ending:
		return l.verdict
	case l.chance() < pictureChance:
		return depicted
	}
	return live
}

func (w *Watcher) checkLiveness(*visit, *track, inference.Look) {}
