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
)

const (
	inboxSize = 64
	// echoPatience is how long our own status may take to come back.
	echoPatience = 10 * time.Second
)

// listener is what a session has heard.
type listener struct {
	inbox      chan broker.Message
	subscribed bool
	echoDue    time.Time // zero once our status has come back, or we have warned
	namesake   bool      // another device publishes under our name
	complained time.Time // of a malformed command
}

func newListener() listener { return listener{inbox: make(chan broker.Message, inboxSize)} }

// receive runs on paho's goroutine, which must never wait.
func (l *listener) receive(m broker.Message) {
	if m.Retained {
		return // it may be years old, and would come again with every connection
	}
	select {
	case l.inbox <- m:
	default:
	}
}

// listen subscribes to what the settings allow and to nothing more.
func (s *session) listen(ctx context.Context) error {
	l := &s.listener
	if !l.echoDue.IsZero() && time.Now().After(l.echoDue) && len(l.inbox) == 0 {
		l.echoDue = time.Time{}
		s.options.Log.Warn(aclAdvice(s.topics))
	}
	if l.subscribed || time.Now().Before(s.deafUntil) {
		return nil
	}
	filters := []string{s.topics.status(), s.topics.state()}
	if s.options.Settings.Commands {
		filters = append(filters, s.topics.command())
	}
	if s.options.CheckUpdates != nil {
		filters = append(filters, s.topics.wake(), s.topics.wakeAll())
	}
	if s.options.Settings.HomeAssistant.Discovery {
		filters = append(filters, s.board.discovery.birthTopic())
	}
	l.subscribed, l.echoDue, s.announced = true, time.Now().Add(echoPatience), false
	return s.conn.Subscribe(ctx, filters...)
}

// aclAdvice is for a broker that takes our messages and does not pass them on.
// MQTT 3.1.1 cannot refuse a message, so that is all that shows of a wrong ACL.
func aclAdvice(t topics) string {
	return "the broker does not pass on this device's messages; let its user read and write " + t.own("#") + " in the broker's ACL"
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
		s.listener.echoDue = time.Time{}
		if m.Payload == offline {
			// A namesake has left, or the broker has only now missed the process before us.
			s.announced, s.listener.namesake = false, false
			s.board.resendAll()
		}
	case s.topics.state():
		s.noticeNamesake(m.Payload)
	case s.board.discovery.birthTopic():
		if m.Payload == online {
			s.announced = false
			s.board.resendAll()
		}
	}
}

func (s *session) obey(command string) {
	switch command = strings.ToLower(strings.TrimSpace(command)); command {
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
			s.options.Log.Warn("ignored an MQTT command that is not arm, disarm, test or install")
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
