package report

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"edged/internal/broker"
)

// The payloads of the command topic. None touches the gallery.
const (
	commandArm     = "arm"
	commandDisarm  = "disarm"
	commandTest    = "test"
	commandInstall = "install"
	commandPause   = "pause"
	commandResume  = "resume"
	commandWake    = "wake" // may be followed by a camera's name
)

const inboxSize = 64

// listener is what a session has heard.
type listener struct {
	desk       *newsDesk
	inbox      chan broker.Message
	subscribed bool
	namesake   bool      // another device publishes under our name
	complained time.Time // of a malformed command
}

func newListener(r *Reporter) listener {
	return listener{desk: &newsDesk{topics: r.topics, probe: r.clientID}, inbox: make(chan broker.Message, inboxSize)}
}

// receive runs on paho's goroutine, which must never wait.
func (s *session) receive(m broker.Message) {
	defer s.nudge()
	if s.listener.desk.note(m) {
		return
	}
	if m.Retained {
		return // it may be years old, and would come again with every connection
	}
	select {
	case s.listener.inbox <- m:
	default:
	}
}

// listen subscribes to what the settings allow and to nothing more.
func (s *session) listen(ctx context.Context) error {
	l := &s.listener
	if l.subscribed || time.Now().Before(s.deafUntil) {
		return nil
	}
	t := s.topics
	filters := []string{t.status(), t.state(), t.event(), t.backlog(), t.echo(), t.removed(), t.own("person/+")}
	for former := range s.removal.formers {
		filters = append(filters, former.status())
	}
	if s.options.Settings.Commands {
		filters = append(filters, s.topics.command())
	}
	if s.options.CheckUpdates != nil {
		filters = append(filters, s.topics.wake(), s.topics.wakeAll())
	}
	if s.options.Settings.HomeAssistant.Discovery {
		filters = append(filters, s.board.discovery.birthTopic())
	}
	l.subscribed, s.announced = true, false
	return s.conn.Subscribe(ctx, filters...)
}

// handle acts on a message and on those behind it in the inbox.
func (s *session) handle(m broker.Message) {
	s.dispatch(m)
	for range len(s.listener.inbox) {
		s.dispatch(<-s.listener.inbox)
	}
}

func (s *session) dispatch(m broker.Message) {
	switch m.Topic {
	case s.topics.command():
		if s.options.Settings.Commands {
			s.obey(m.Payload)
		}
	case s.topics.wake(), s.topics.wakeAll():
		if s.options.CheckUpdates != nil {
			s.options.CheckUpdates()
		}
	case s.topics.status():
		if m.Payload == offline {
			// A namesake has left, or the broker has only now missed the process before us.
			s.listener.namesake = false
			s.repeatAll()
		}
	case s.topics.state():
		s.noticeNamesake(m.Payload)
	case s.board.discovery.birthTopic():
		if m.Payload == online {
			s.removal.born = true
			s.repeatAll()
		}
	}
}

// repeatAll is for when the broker or Home Assistant may have missed anything.
func (s *session) repeatAll() {
	s.announced = false
	s.board.resendAll()
	s.removal.repeatAt = time.Now().Add(settling)
	if len(s.removed) > 0 {
		s.removal.listed = "unknown"
	}
}

func (s *session) obey(command string) {
	command = strings.ToLower(strings.TrimSpace(command))
	if word, camera, _ := strings.Cut(command, " "); word == commandWake {
		s.options.Wake(strings.TrimSpace(camera))
		return
	}
	switch command {
	case commandPause, commandResume:
		s.options.SetPaused(command == commandPause)
	case commandArm, commandDisarm:
		s.options.SetArmed(command == commandArm)
	case commandTest:
		s.options.TestAlert()
	case commandInstall:
		if s.options.InstallUpdate != nil {
			s.options.InstallUpdate()
		}
	case "": // someone is clearing a retained command
	default:
		if time.Since(s.listener.complained) > time.Minute {
			s.listener.complained = time.Now()
			s.options.Log.Warn("ignored an MQTT command that is not arm, disarm, pause, resume, wake, test or install")
		}
	}
}

func (s *session) noticeNamesake(state string) {
	var other Summary
	if json.Unmarshal([]byte(state), &other) != nil || other.Instance == "" || other.Instance == s.clientID {
		return
	}
	if !s.listener.namesake {
		s.options.Log.Warn(namesakeAdvice, "device", s.options.Device)
	}
	s.listener.namesake = true
	if !other.DuplicateID {
		s.board.resend(s.topics.state()) // so that it learns of us, too
	}
}

const namesakeAdvice = "another device on the broker has the same id; give each its own device setting"
