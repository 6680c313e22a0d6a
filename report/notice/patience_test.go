package notice

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"edged/internal/event"
	"edged/internal/picture"
)

func TestOnlyAVisitThatStaysUnclearIsToldAsSuch(t *testing.T) {
	for script, want := range map[string]string{
		"known ended":                        "decided known",
		"unclear known ended":                "decided known",
		"unclear entered unknown wait ended": "decided unknown",
		"unclear":                            "",
		"unclear ended":                      "decided unclear",
		"unclear entered wait":               "decided unclear, entered unclear",
		"unclear wait entered known ended":   "decided unclear, entered unclear, decided known",
		"entered known entered ended":        "decided known, entered known",
		"unclear print ended":                "",
	} {
		synctest.Test(t, func(t *testing.T) {
			var told []string
			p := NewPatience(Wait, func(n event.News) {
				if Due(n) {
					told = append(told, fmt.Sprint(n.Step, " ", n.Decision))
				}
			})
			n := event.News{Change: event.Change{Visit: "v", Decision: event.Unclear, Zone: "gate"}}
			for word := range strings.FieldsSeq(script) {
				switch word {
				case "wait":
					time.Sleep(Wait)
					synctest.Wait()
					continue
				case "print":
					n.Picture = true
					continue
				case "entered", "ended":
					n.Step = event.Step(word)
				default:
					n.Step, n.Decision, n.Said = event.Decided, event.Decision(word), event.Decision(word)
				}
				p.Receive(n)
			}
			if got := strings.Join(told, ", "); got != want {
				t.Errorf("%s: told %q, want %q", script, got, want)
			}
		})
	}
}

func TestARemovalReachesHeldPictures(t *testing.T) {
	var told []event.News
	p := NewPatience(time.Hour, func(n event.News) { told = append(told, n) })
	p.Receive(event.News{Change: event.Change{Step: event.Decided, Decision: event.Unclear}, Crop: picture.NewGrey(8, 8)})
	p.DropPictures()
	p.Receive(event.News{Change: event.Change{Step: event.Ended, Decision: event.Unclear}})
	if len(told) != 2 || told[0].Crop != nil {
		t.Errorf("told %+v", told)
	}
}
