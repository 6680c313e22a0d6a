// Package crash kills a worker again and again, to see that it loses nothing.
package crash

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

// Acknowledge is how a worker tells the steps that it finds kept, and then each one that it completes.
func Acknowledge(steps int) { fmt.Printf("steps %d.\n", steps) }

// Repeatedly starts a worker, kills it at a random moment of its work, and
// checks that the next one finds every step that was acknowledged.
func Repeatedly(t *testing.T, crashes int, start func() (line func() (string, bool), kill func())) {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	acknowledged := 0
	for crash := range crashes + 1 { // The last worker only checks.
		line, kill := start()
		var seen []int
		var other []string
		var begun time.Time
		for text, ok := line(); ok; text, ok = line() {
			var steps int
			if _, err := fmt.Sscanf(text, "steps %d.", &steps); err != nil {
				other = append(other, text)
				continue
			}
			switch seen = append(seen, steps); len(seen) {
			case 1:
				begun = time.Now()
			case 3: // Two steps have shown how long they take here.
				time.Sleep(time.Duration(random.Float64() * float64(time.Since(begun))))
				kill()
			}
		}
		if len(seen) < 3 {
			kill()
			t.Fatalf("after crash %d the worker failed:\n%s", crash, strings.Join(other, "\n"))
		}
		if seen[0] < acknowledged {
			t.Fatalf("crash %d kept %d steps, but %d were acknowledged", crash, seen[0], acknowledged)
		}
		acknowledged = seen[len(seen)-1]
	}
	t.Logf("%d crashes, %d acknowledged changes, none lost", crashes, acknowledged)
}
