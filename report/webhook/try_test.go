package webhook

import (
	"net/http"
	"strings"
	"testing"
)

func TestATestMessageIsNoVisitAndItsFailureIsTold(t *testing.T) {
	g := newRig(t, plain, http.StatusForbidden)
	if err := g.Try(t.Context()); err == nil || !strings.Contains(err.Error(), "403") {
		t.Errorf("a refusal gave %v", err)
	}
	if err := g.Try(t.Context()); err != nil || g.bodies()[1].Type != "test" {
		t.Errorf("got %v and %+v", err, g.bodies())
	}
}
