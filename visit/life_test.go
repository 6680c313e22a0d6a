package visit_test

import (
	"fmt"
	"image"
	"image/color"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"edged/gallery"
	"edged/internal/area"
	"edged/internal/event"
	"edged/internal/people"
	"edged/internal/picture"
	"edged/internal/testkit/testindex"
	"edged/internal/testkit/testmodel"
	"edged/visit"
)

func strip(from, to float32) area.Polygon {
	return area.Polygon{{from, 0}, {to, 0}, {to, 1}, {from, 1}}
}

// story ends the visits and tells their changes in order.
func (s *stage) story() string {
	var words []string
	for _, c := range append(s.changes, s.watcher.Close()...) {
		words = append(words, strings.TrimSpace(fmt.Sprint(c.Step, " ", c.Zone))+" as "+label(c.Sighting))
	}
	return strings.Join(words, ", ")
}

// lit returns a picture in a share of its light.
func lit(p *picture.Picture, share float32) *picture.Picture {
	dim := p.Crop(p.Bounds())
	for i, plane := range dim.Planes {
		neutral := float32(min(i, 1) * 128)
		for k, v := range plane.Pix {
			plane.Pix[k] = uint8(neutral + share*(float32(v)-neutral) + 0.5)
		}
	}
	return dim
}

func TestAZoneThatIsEnteredAfterTheDecision(t *testing.T) {
	zones := []area.Zone{{Name: "path", Polygon: strip(0, 0.5)}, {Name: "gate", Polygon: strip(0.5, 1)}}
	s := newStage(t, visit.Options{Areas: area.Set{Zones: zones}}, people.Ada)
	s.hold(3)
	for step := range 24 {
		s.hold(1, actor{people.Finn, people.Smiling, 290 - 12*max(16-step, step-16), 120, 70})
	}
	const want = "began as unclear, entered path as unclear, decided as unknown, entered gate as unknown, ended as unknown"
	if got := s.story(); got != want {
		t.Errorf("got %s", got)
	}
	for _, c := range s.changes {
		if c.FirstFrame != 3 || c.Crop == nil {
			t.Errorf("%s: first frame %d, crop %v", c.Step, c.FirstFrame, c.Crop != nil)
		}
	}
}

func TestUnclearComesWhileTheVisitorIsThereAndANameMayFollow(t *testing.T) {
	s := newStage(t, visit.Options{})
	ada := actor{people.Ada, people.Smiling, 200, 120, 60}
	s.hold(35, ada)
	if last := s.changes[len(s.changes)-1]; last.Step != event.Decided || last.Frame != 30 {
		t.Errorf("the last change is %s, on frame %d", last.Step, last.Frame)
	}
	s.index = testindex.New(t, people.Ada)
	s.hold(2, ada)
	if got := s.story(); got != "began as unclear, decided as unclear, decided as Ada, ended as Ada" {
		t.Errorf("got %s", got)
	}
}

func TestSomebodyWhoWalksOutUndecidedIsReportedSoon(t *testing.T) {
	s := newStage(t, visit.Options{})
	for step := range 14 {
		s.hold(1, actor{people.Dan, people.Smiling, 340 + 15*step, 120, 60})
	}
	s.hold(3)
	if last := s.changes[len(s.changes)-1]; last.Step != event.Ended || last.Said != event.Unclear {
		t.Errorf("the last change is %s, after %q", last.Step, last.Said)
	}
}

func TestAtOneFrameASecondNobodyIsMissedOrMisnamed(t *testing.T) {
	s := newStage(t, visit.Options{}, people.Ben)
	for _, actors := range [][]actor{nil, {{people.Ben, people.Smiling, 200, 120, 60}}, {{people.Finn, people.Smiling, 200, 120, 60}}, {{people.Finn, people.Smiling, 210, 120, 60}}} {
		s.hold(1, actors...)
		s.frame += 9
	}
	if seen := s.watcher.Sightings(); len(seen) != 1 || label(seen[0]) == "Ben" {
		t.Errorf("Finn shows as %+v", seen)
	}
	s.expect(t, "Ben", "unknown")
}

func TestANameFollowsACounterExampleAtOnceAndComesBack(t *testing.T) {
	s := newStage(t, visit.Options{}, people.Ada)
	ada, plain := actor{people.Ada, people.Smiling, 200, 120, 60}, s.index
	notAda := testindex.Entry(t, plain.Model(), people.Ada, people.Smiling)
	notAda.Counter = true
	for _, step := range []struct {
		index *gallery.Index
		want  string
	}{{plain, "Ada"}, {plain.With(notAda), "unclear"}, {plain, "Ada"}} {
		s.index = step.index
		if s.hold(3, ada); label(s.watcher.Sightings()[0]) != step.want {
			t.Errorf("shown as %+v, want %s", s.watcher.Sightings(), step.want)
		}
	}
	s.expect(t, "Ada")
}

func TestARemovedPersonsVisitEndsWithoutTheName(t *testing.T) {
	s := newStage(t, visit.Options{}, people.Ada, people.Ben)
	ada := actor{people.Ada, people.Smiling, 200, 120, 70}
	s.hold(5, ada)
	s.index, s.changes = testindex.New(t, people.Ben), nil
	s.hold(1, ada)
	if got := s.story(); strings.Contains(got, "Ada") || !strings.Contains(got, "ended") {
		t.Errorf("got %s", got)
	}
}

func TestNobodyIsSilentBehindAMaskOrInTheDark(t *testing.T) {
	for _, who := range people.All() {
		for _, light := range []float32{1, 0.1} {
			s := newStage(t, visit.Options{})
			s.w, s.h = 200, 160
			for step := range 10 {
				x := 80 + 4*step
				canvas := s.draw(actor{who, people.Front, x, 80, 60}).Canvas()
				if light == 1 {
					canvas.Fill(image.Rect(x-26, 90, x+26, 126), color.Gray{Y: 12})
				}
				s.show(lit(canvas.Picture().YCbCr420(), light))
			}
			s.expect(t, "unclear")
		}
	}
}

func TestAPortraitGivesOneEventHoweverOftenItIsHiddenOrUnlit(t *testing.T) {
	s := newStage(t, visit.Options{}, people.Ada, people.Cleo)
	portrait := actor{people.Ada, people.Smiling, 200, 120, 60}
	s.hold(35, portrait)
	for _, light := range []float32{1, 0.5, 1} {
		s.hold(20)
		for p := lit(s.draw(portrait), light); s.frame%50 != 0; {
			s.show(p)
		}
		if seen := s.watcher.Sightings(); len(seen) != 1 || !seen[0].Picture || label(seen[0]) != "unclear" {
			t.Errorf("in %v of the light it shows as %+v", light, seen)
		}
	}
	// Neither its sitter nor somebody who stands exactly in its place is taken for it.
	s.hold(10, portrait, actor{people.Ada, people.Front, 380, 120, 60})
	s.hold(20)
	s.hold(10, actor{people.Cleo, people.Smiling, 200, 120, 60})
	s.expect(t, "Ada", "Ada", "Cleo")
}

func TestAPortraitKeepsNobodyAtHome(t *testing.T) {
	s := newStage(t, visit.Options{}, people.Ada)
	s.w, s.h = 128, 128
	p := s.draw(actor{people.Ada, people.Smiling, 64, 64, 60})
	for range 12 {
		s.show(p)
		s.frame += 300 // half a minute
	}
	if seen := s.watcher.Sightings(); len(seen) != 1 || label(seen[0]) != "unclear" {
		t.Errorf("after six minutes: %+v", seen)
	}
	s.expect(t, "Ada")
}

func TestFacesBeyondTheLimitAreCountedAndGetTheirTurn(t *testing.T) {
	s := newStage(t, visit.Options{})
	const columns, rows = 8, 5
	s.w, s.h = 56*columns, 70*rows
	var crowd []actor
	for i := range columns * rows {
		crowd = append(crowd, actor{people.All()[i%6], people.Front, 28 + i%columns*56, 35 + i/columns*70, 34})
	}
	s.hold(1, crowd...)
	if followed := len(s.watcher.Sightings()); followed != visit.MaxTracks || int(s.watcher.Untracked()) != len(crowd)-followed {
		t.Errorf("%d are followed and %d counted", followed, s.watcher.Untracked())
	}
	// A mask takes the first row's faces away, and nothing moves.
	s.watcher.SetOptions(visit.Options{Areas: area.Set{Masks: []area.Polygon{{{0, 0}, {1, 0}, {1, 0.2}, {0, 0.2}}}}})
	if s.hold(2, crowd...); len(s.watcher.Sightings()) != len(crowd)-columns {
		t.Errorf("then %d are followed", len(s.watcher.Sightings()))
	}
}

// Two places are each taken by random people, in random poses, for random times and with random gaps.
func TestRandomComingsAndGoings(t *testing.T) {
	testmodel.SkipOnStandIn(t)
	enrolled := []people.Person{people.Ada, people.Ben, people.Cleo}
	index := testindex.New(t, enrolled...)
	for seed := range uint64(3) {
		s, random := newStage(t, visit.Options{Areas: area.Set{Zones: []area.Zone{{Name: "left", Polygon: strip(0, 0.5)}}}}), rand.New(rand.NewPCG(seed, 15))
		s.index, s.w, s.h = index, 280, 150
		stays := randomStays(random, 100)
		for range 100 {
			s.hold(1, actorsOn(stays, s.frame)...)
			for _, seen := range s.watcher.Sightings() {
				// A face that has just left keeps its box until it is next followed.
				if stay := stayAt(stays, seen, s.frame-1); seen.Match.Decision == event.Known && (stay == nil || seen.Match.Name != stay.who.Name()) {
					t.Errorf("seed %d, frame %d: %s is shown on %+v", seed, s.frame-1, seen.Match.Name, stay)
				}
			}
		}
		lives := map[string][]visit.Change{}
		for _, c := range append(s.changes, s.watcher.Close()...) {
			lives[c.Visit] = append(lives[c.Visit], c)
		}
		for _, life := range lives {
			checkLife(t, life)
			if stay := stayAt(stays, life[0].Sighting, life[0].FirstFrame); stay != nil {
				stay.visits++
			}
		}
		for _, stay := range stays {
			if stay.visits != 1 {
				t.Errorf("seed %d: %+v", seed, stay)
			}
		}
	}
}

type stay struct {
	actor
	from, to, visits int
}

// randomStays gives each place its own three people, who follow each other in turn.
func randomStays(random *rand.Rand, frames int) (stays []stay) {
	for place := range 2 {
		for from, turn := random.IntN(10), 0; from+25 < frames; turn++ {
			who, view := people.All()[place+turn%3*2], []people.Shot{people.Smiling, people.Left, people.Right}[random.IntN(3)]
			to := from + 14 + random.IntN(12)
			stays = append(stays, stay{actor: actor{who, view, 55 + 140*place, 75, 56 + random.IntN(14)}, from: from, to: to})
			from = to + 5 + random.IntN(15)
		}
	}
	return stays
}

// actorsOn returns those who are there on a frame, each drifting to the right.
func actorsOn(stays []stay, frame int) (actors []actor) {
	for _, stay := range stays {
		if stay.from <= frame && frame < stay.to {
			stay.x += frame - stay.from
			actors = append(actors, stay.actor)
		}
	}
	return actors
}

func stayAt(stays []stay, seen visit.Sighting, frame int) *stay {
	for i, stay := range stays {
		if (stay.x < 140) == (seen.Box.Centre().X < 140) && stay.from <= frame && frame < stay.to+2 {
			return &stays[i]
		}
	}
	return nil
}

// checkLife holds one visit's changes to the fixed interface.
func checkLife(t *testing.T, life []visit.Change) {
	t.Helper()
	steps, rank := map[event.Step]int{}, -1
	for _, c := range life {
		if steps[c.Step]++; c.Step == event.Decided {
			next := slices.Index([]event.Decision{event.Unclear, event.Unknown, event.Known}, c.Match.Decision)
			if next <= rank {
				t.Errorf("%s comes out of order in %+v", c.Match.Decision, life)
			}
			rank = next
		}
	}
	last := life[len(life)-1]
	if life[0].Step != event.Began || last.Step != event.Ended || steps[event.Began]+steps[event.Ended] != 2 || rank < 0 || steps[event.Entered] != len(last.Zones) {
		t.Errorf("a visit's steps are %v", steps)
	}
}
