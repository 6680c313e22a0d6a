package visit_test

import (
	"testing"

	"edged/internal/people"
	"edged/visit"
)

// BenchmarkWaitForAName times a VGA frame in which everything is new, up to the name. Compare -cpu 1,2.
func BenchmarkWaitForAName(b *testing.B) {
	s := newStage(b, visit.Options{}, people.Ada)
	s.w, s.h = 640, 480
	frame := s.draw(actor{people.Ada, people.Smiling, 200, 200, 70})
	for b.Loop() {
		s.changes = nil
		s.show(frame)
		s.expect(b, "Ada")
	}
}
