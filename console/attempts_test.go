package console

import (
	"fmt"
	"strconv"
	"testing"
	"time"
)

func TestGuessesAreLimitedPerCallerAndComeBack(t *testing.T) {
	a, now := newAttempts(), time.Now()
	guesser, neighbour := callerOf("192.0.2.1:1000", false), callerOf("192.0.2.2:1000", false)
	for i := range freeGuesses {
		if a.exhausted(guesser, now) {
			t.Fatalf("refused after %d guesses", i)
		}
		a.failed(guesser, strconv.Itoa(i), now)
	}
	if !a.exhausted(callerOf("[::ffff:192.0.2.1]:2000", false), now) {
		t.Error("a new connection gave new guesses")
	}
	if a.exhausted(neighbour, now) || a.exhausted(guesser, now.Add(guessInterval)) {
		t.Error("the limit hit the wrong caller, or lasts too long")
	}

	for i := range 2 * maxGuessers {
		a.failed(callerOf(fmt.Sprintf("[2001:db8::%x]:1", i), false), "x", now)
	}
	if len(a.guessers) > maxGuessers || !a.exhausted(guesser, now) {
		t.Errorf("a crowd left %d entries, or freed the worst guesser", len(a.guessers))
	}
}
