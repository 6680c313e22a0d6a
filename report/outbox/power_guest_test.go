//go:build guest

package outbox

import (
	"strconv"
	"testing"

	"edged/internal/testkit/crash"
)

// TestGuestChurn queues numbered events until the power is cut, and delivers the oldest whenever
// more than a few wait. So the file shows by its events alone how many steps it has kept.
func TestGuestChurn(t *testing.T) {
	const kept = 3
	o := open("/disk/outbox.db", 100)
	found := waiting(o)
	oldest := 0
	if len(found) > 0 {
		oldest, _ = strconv.Atoi(found[0])
	}
	for i, id := range found {
		if id != strconv.Itoa(oldest+i) {
			t.Fatalf("an event is missing: %v", found)
		}
	}
	if len(found) > kept+1 || oldest > 0 && len(found) < kept {
		t.Fatalf("no whole step leaves %v", found)
	}
	for next := oldest + len(found); ; {
		if status := o.Status(); status.Lost > 0 || status.Problem != "" {
			t.Fatalf("%+v", status)
		}
		crash.Acknowledge(oldest + next)
		if next-oldest > kept {
			o.Remove(o.Oldest(1))
			oldest++
		} else {
			add(o, strconv.Itoa(next))
			next++
		}
	}
}
