package mosquitto

import (
	"crypto/rand"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"
)

// Message is what a subscriber received.
type Message struct {
	Topic    string
	Payload  string
	QoS      byte
	Retained bool // it was stored before the subscription began
}

// Subscription records messages until the test ends. Its session is persistent,
// so it misses no QoS 1 message while the broker restarts.
type Subscription struct {
	t        testing.TB
	mu       sync.Mutex
	received []Message
	read     int // how many of them Next has passed
}

// Subscribe starts recording the topics that match filter.
func (b *Broker) Subscribe(filter string) *Subscription {
	b.t.Helper()
	s := &Subscription{t: b.t}
	client := b.connect(mqtt.NewClientOptions().SetCleanSession(false).
		SetMaxReconnectInterval(100 * time.Millisecond).SetDefaultPublishHandler(s.record))
	b.t.Cleanup(func() { client.Disconnect(1000) })
	b.await(client.Subscribe(filter, 1, nil))
	return s
}

// Publish sends a message at QoS 1.
func (b *Broker) Publish(topic, payload string, retain bool) {
	b.t.Helper()
	client := b.connect(mqtt.NewClientOptions())
	defer client.Disconnect(1000)
	b.await(client.Publish(topic, 1, retain, payload))
}

// Retained returns every retained message, by topic.
func (b *Broker) Retained() map[string]string {
	b.t.Helper()
	s := &Subscription{t: b.t}
	client := b.connect(mqtt.NewClientOptions().SetDefaultPublishHandler(s.record))
	defer client.Disconnect(1000)
	b.await(client.Subscribe("#", 1, nil))
	// The broker keeps a client's messages in order, so this one comes last.
	end := "test/" + rand.Text()
	b.await(client.Publish(end, 1, false, ""))
	s.WaitFor(end, "")
	retained := map[string]string{}
	for _, m := range s.All() {
		if m.Retained {
			retained[m.Topic] = m.Payload
		}
	}
	return retained
}

func (b *Broker) connect(options *mqtt.ClientOptions) mqtt.Client {
	b.t.Helper()
	client := mqtt.NewClient(options.AddBroker(b.URL).SetClientID("test-" + rand.Text()))
	b.await(client.Connect())
	return client
}

func (b *Broker) await(token mqtt.Token) {
	b.t.Helper()
	if !token.WaitTimeout(patience) || token.Error() != nil {
		b.t.Fatalf("the broker did not acknowledge: %v", token.Error())
	}
}

func (s *Subscription) record(_ mqtt.Client, m mqtt.Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.received = append(s.received, Message{m.Topic(), string(m.Payload()), m.Qos(), m.Retained()})
}

// All returns everything received so far.
func (s *Subscription) All() []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.received)
}

// Next waits for the next message, and fails the test if none comes.
func (s *Subscription) Next() Message {
	s.t.Helper()
	return s.WaitFor("", "")
}

// WaitFor skips ahead to the next message whose topic ends in ending and whose
// payload contains text, and fails the test if none comes.
func (s *Subscription) WaitFor(ending, text string) Message {
	s.t.Helper()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		m, ok := s.advance()
		if !ok {
			time.Sleep(2 * time.Millisecond)
		} else if strings.HasSuffix(m.Topic, ending) && strings.Contains(m.Payload, text) {
			return m
		}
	}
	all := s.All()
	s.t.Fatalf("no message on …%s with %q; the last ones were %v", ending, text, all[max(0, len(all)-10):])
	return Message{}
}

func (s *Subscription) advance() (Message, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.read == len(s.received) {
		return Message{}, false
	}
	s.read++
	return s.received[s.read-1], true
}
