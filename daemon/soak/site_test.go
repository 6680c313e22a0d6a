package soak

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"edged/internal/event"
	"edged/internal/people"
	"edged/internal/testkit/binary"
	"edged/internal/testkit/mosquitto"
)

// site is one installation: a broker with a subscriber, and a daemon that knows
// Ada and Ben. What the daemon prints is the truth that the subscriber is held to.
type site struct {
	t          *testing.T
	dir        string
	broker     *mosquitto.Broker
	subscriber *mosquitto.Subscription

	daemon  *exec.Cmd
	reading sync.WaitGroup

	mu      sync.Mutex
	printed []event.Event
}

func newSite(t *testing.T, dir, settings string) *site {
	s := &site{t: t, dir: dir, broker: mosquitto.Start(t)}
	s.subscriber = s.broker.Subscribe("edged/porch/+")
	// With no cooldown, every printed event is owed to the broker.
	s.write("edged.yaml", []byte(settings+"device: porch\ndata: data\nconsole: {listen: off}\n"+
		"mqtt: {url: '"+s.broker.URL+"', cooldown: 0s, snapshots: true}\n"))
	s.enrol(people.Ada)
	s.enrol(people.Ben)
	t.Cleanup(func() {
		s.stop(syscall.SIGKILL)
		if t.Failed() {
			log, _ := os.ReadFile(s.path("log"))
			t.Logf("the daemon's log ends:\n%s", log[max(0, len(log)-4000):])
		}
	})
	return s
}

func (s *site) path(name string) string { return filepath.Join(s.dir, name) }

func (s *site) write(name string, content []byte) {
	if err := os.WriteFile(s.path(name), content, 0o600); err != nil {
		s.t.Fatal(err)
	}
}

func (s *site) enrol(person people.Person) {
	s.write("photo.jpg", person.JPEG(people.Front))
	s.edged("enroll", person.Name(), "photo.jpg")
}

func (s *site) edged(args ...string) {
	s.t.Helper()
	runEdged(s.t, s.dir, append(args, "--config", "edged.yaml")...)
}

func runEdged(t *testing.T, dir string, args ...string) {
	t.Helper()
	command := exec.Command(binary.Path(t), args...)
	command.Dir = dir
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("edged %v: %v\n%s", args, err, output)
	}
}

func (s *site) start() {
	log, err := os.OpenFile(s.path("log"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		s.t.Fatal(err)
	}
	defer log.Close()
	daemon := exec.Command(binary.Path(s.t), "run", "--json", "--config", s.path("edged.yaml"))
	daemon.Env = append(os.Environ(), "EDGED_RECOGNITION_PICTURE_CHECK=off") // the scenes are made of photos
	daemon.Stderr = log
	output, err := daemon.StdoutPipe()
	if err == nil {
		err = daemon.Start()
	}
	if err != nil {
		s.t.Fatal(err)
	}
	s.daemon = daemon
	s.reading.Go(func() {
		for lines := bufio.NewScanner(output); lines.Scan(); {
			var e event.Event
			if err := json.Unmarshal(lines.Bytes(), &e); err != nil {
				s.t.Errorf("the daemon printed %q", lines.Text())
			}
			s.mu.Lock()
			s.printed = append(s.printed, e)
			s.mu.Unlock()
		}
	})
}

func (s *site) stop(signal syscall.Signal) {
	if s.daemon == nil {
		return
	}
	_ = s.daemon.Process.Signal(signal)
	s.reading.Wait()
	if err := s.daemon.Wait(); err != nil && signal != syscall.SIGKILL {
		s.t.Errorf("the daemon ended with %v", err)
	}
	s.daemon = nil
}

func (s *site) events() []event.Event {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.printed)
}

// wait reports whether a condition came true in a time that even a busy machine should keep.
func wait(holds func() bool) bool {
	for deadline := time.Now().Add(5 * time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// awaitEvents waits until the daemon has printed n more.
func (s *site) awaitEvents(n int) {
	s.t.Helper()
	goal := len(s.events()) + n
	if !wait(func() bool { return len(s.events()) >= goal }) {
		s.t.Fatalf("the daemon stopped at %d events", len(s.events()))
	}
}

// delivery is the first arrival of an event.
type delivery struct {
	mosquitto.Message
	place int
}

func (s *site) deliveries() (byID map[string]delivery, duplicates int) {
	byID = map[string]delivery{}
	for place, m := range s.subscriber.All() {
		var e event.Event
		if m.Topic != "edged/porch/event" && m.Topic != "edged/porch/backlog" || json.Unmarshal([]byte(m.Payload), &e) != nil {
			continue
		}
		if _, again := byID[e.ID]; again {
			duplicates++
		} else {
			byID[e.ID] = delivery{m, place}
		}
	}
	return byID, duplicates
}

// finish stops the daemon and checks that each printed event has reached the
// subscriber, unchanged and in its camera's order.
func (s *site) finish() {
	allDelivered := func(printed []event.Event) func() bool {
		return func() bool {
			delivered, _ := s.deliveries()
			return !slices.ContainsFunc(printed, func(e event.Event) bool { return delivered[e.ID].Topic == "" })
		}
	}
	reconnected := wait(allDelivered(s.events()))
	s.stop(syscall.SIGTERM)
	printed := s.events()
	if reconnected {
		wait(allDelivered(printed))
	}

	delivered, duplicates := s.deliveries()
	lost, late := 0, 0
	kinds, latest := map[event.Decision]int{}, map[string]int{}
	for _, e := range printed {
		kinds[e.Type]++
		d, ok := delivered[e.ID]
		if !ok {
			lost++
			continue
		}
		if want, _ := json.Marshal(e); d.Payload != string(want) || d.place < latest[e.Camera] {
			s.t.Errorf("%s arrived changed or out of order: %s", want, d.Payload)
		}
		latest[e.Camera] = d.place
		if strings.HasSuffix(d.Topic, "backlog") {
			late++
		}
	}
	s.t.Logf("%d events %v: %d lost, %d through the backlog, %d duplicates", len(printed), kinds, lost, late, duplicates)
	if lost > 0 || kinds[event.Known] == 0 {
		s.t.Error("there must be known events, and none lost")
	}
}
