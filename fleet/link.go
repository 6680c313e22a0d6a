package fleet

import (
	"context"
	"crypto/rand"
	"fmt"
	"sync"
	"time"

	"edged/configs"
	"edged/gallery"
	"edged/internal/broker"
)

const (
	// echoPatience is how long the broker may stay silent before its silence counts as a refusal.
	echoPatience = 6 * time.Second
	// recordsPerRead is about how many retained records are asked for at once.
	recordsPerRead = 400
)

// link is one connection, and what the broker is known to retain.
type link struct {
	topics

	conn    *broker.Conn
	session string
	roll    *roll
	// other hears the messages that are not the fleet's. It may be nil.
	other func(broker.Message)

	news, flowing chan struct{}
	echoed        chan string

	mu sync.Mutex
	// held is the broker's version of each record, by mark. heard joins all versions that are not taken in yet,
	// since a later message may be an older version.
	held, heard map[string]*gallery.Record
	marks       map[string]string // by topic
	touched     map[string]bool
	photos      map[string][]byte // by topic, for those that are listened for; nil until one comes
	statuses    map[string]status // the broker's, by topic
}

// dial connects. A device gives its name, for the broker to tell the others when it is gone.
func dial(ctx context.Context, settings configs.MQTT, t topics, r *roll, device string, other func(broker.Message)) (l *link, err error) {
	l = &link{
		topics: t, session: rand.Text(), roll: r, other: other,
		news: make(chan struct{}, 1), flowing: make(chan struct{}, 1), echoed: make(chan string, 8),
		held: map[string]*gallery.Record{}, heard: map[string]*gallery.Record{}, marks: map[string]string{},
		touched: map[string]bool{}, statuses: map[string]status{}, photos: map[string][]byte{},
	}
	client := broker.Client{ID: broker.NewClientID("edged-fleet"), Receive: l.receive, EmptyOversized: true}
	if device != "" {
		client.Will = l.message(l.of(willKind, device), will{Device: device, Session: l.session})
	}
	l.conn, err = broker.Dial(ctx, settings, client)
	return l, err
}

func (l *link) message(topic string, value any) broker.Message {
	return broker.Message{Topic: topic, Payload: l.key.sealJSON(topic, value), Retained: true}
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// receive takes a message that does not open for one that is missing, which is then put back.
func (l *link) receive(m broker.Message) {
	if m.Retained {
		signal(l.flowing)
	}
	switch l.kindOf(m.Topic) {
	case recordKind:
		l.receiveRecord(m)
	case photoKind:
		l.receivePhoto(m)
		return
	case statusKind:
		l.receiveStatus(m)
	case willKind:
		if w := new(will); l.key.openJSON(m.Topic, m.Payload, w) == nil {
			l.roll.hearWill(*w, !m.Retained)
		}
	case echoKind:
		if word, err := l.key.open(m.Topic, m.Payload); err == nil && len(l.echoed) < cap(l.echoed) {
			l.echoed <- string(word)
		}
		return
	default:
		if name, ok := l.devicePresent(m.Topic); ok {
			l.roll.hearOf(name, m.Payload)
		}
		if l.other != nil {
			l.other(m)
		}
	}
	signal(l.news)
}

func (l *link) receiveRecord(m broker.Message) {
	r := new(gallery.Record)
	sound := l.key.openJSON(m.Topic, m.Payload, r) == nil && r.Check() == nil && l.record(r.Mark()) == m.Topic
	l.mu.Lock()
	defer l.mu.Unlock()
	if mark, known := l.marks[m.Topic]; known && !sound {
		delete(l.held, mark)
		l.touched[mark] = true
	} else if sound {
		mark = r.Mark()
		l.marks[m.Topic], l.held[mark], l.heard[mark], l.touched[mark] = mark, r, gallery.Join(l.heard[mark], r), true
	}
}

func (l *link) receivePhoto(m broker.Message) {
	jpeg, err := l.key.open(m.Topic, m.Payload)
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, wanted := l.photos[m.Topic]; wanted && err == nil {
		l.photos[m.Topic] = jpeg
	}
}

func (l *link) receiveStatus(m broker.Message) {
	var s status
	sound := l.key.openJSON(m.Topic, m.Payload, &s) == nil && l.of(statusKind, s.Device) == m.Topic
	if sound {
		l.roll.hear(s)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if delete(l.statuses, m.Topic); sound {
		l.statuses[m.Topic] = s
	}
}

// statusOf returns what the broker retains of a device.
func (l *link) statusOf(device string) status {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.statuses[l.of(statusKind, device)]
}

// versions returns the broker's version of a record, and the join of all that were heard.
func (l *link) versions(mark string) (held, heard *gallery.Record) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if held, heard = l.held[mark], l.heard[mark]; heard == nil || heard == held {
		return held, held
	}
	return held, gallery.Join(held, heard)
}

// settle forgets what was heard of a record if the gallery has it all, and keeps one copy where the two agree.
func (l *link) settle(mark string, mine *gallery.Record) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.touched[mark] {
		return
	}
	if delete(l.heard, mark); mine != nil && l.held[mark].Sum() == mine.Sum() {
		l.held[mark] = mine
	}
}

func (l *link) takeTouched() (marks map[string]bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	marks, l.touched = l.touched, map[string]bool{}
	return marks
}

// readDevices subscribes to what the devices say of themselves, and returns once the retained part has come.
func (l *link) readDevices(ctx context.Context, more ...string) error {
	return l.read(ctx, append(more, l.of(echoKind, l.session), l.all(statusKind), l.all(willKind), l.presence())...)
}

// readRecords does the same for the records. It may be repeated.
func (l *link) readRecords(ctx context.Context) error {
	l.mu.Lock()
	clear(l.held)
	l.mu.Unlock()
	for next, step := 0, 1; next < shards; {
		var filters []string
		for ; len(filters) < step && next < shards; next++ {
			filters = append(filters, l.shard(next))
		}
		if err := l.read(ctx, filters...); err != nil {
			return err
		}
		l.mu.Lock()
		step = max(1, recordsPerRead*next/(len(l.held)+1))
		l.mu.Unlock()
	}
	return nil
}

// listenFor subscribes to crops, and keeps those that come until they are fetched. It returns their topics.
func (l *link) listenFor(ctx context.Context, photos []photo) (topics []string, err error) {
	if len(photos) == 0 {
		return nil, nil
	}
	l.mu.Lock()
	for _, p := range photos {
		topic := l.photo(p)
		if topics = append(topics, topic); l.photos[topic] == nil {
			l.photos[topic] = nil
		}
	}
	l.mu.Unlock()
	return topics, l.read(ctx, topics...)
}

// fetch returns those of the crops that the broker has, by face.
func (l *link) fetch(ctx context.Context, photos []photo) (map[string][]byte, error) {
	topics, err := l.listenFor(ctx, photos)
	if len(topics) == 0 || err != nil {
		return nil, err
	}
	crops := map[string][]byte{}
	l.mu.Lock()
	for i, p := range photos {
		crops[p.Face] = l.photos[topics[i]]
		delete(l.photos, topics[i])
	}
	l.mu.Unlock()
	return crops, l.conn.Unsubscribe(ctx, topics...)
}

func (l *link) read(ctx context.Context, filters ...string) error {
	if err := l.conn.Subscribe(ctx, filters...); err != nil {
		return err
	}
	return l.send(ctx)
}

// send publishes, and waits for a message to itself to come back. MQTT has no other way to tell
// that the ACL let the messages through, or that all that went before has arrived.
func (l *link) send(ctx context.Context, messages ...broker.Message) error {
	topic, word := l.of(echoKind, l.session), rand.Text()
	echo := broker.Message{Topic: topic, Payload: l.key.seal(topic, []byte(word))}
	if _, err := l.conn.Send(ctx, append(messages, echo)...); err != nil {
		return err
	}
	// Counting the tries, rather than the time, keeps a stalled device from blaming the broker.
	const tries = 3
	for silent := 0; ; {
		select {
		case heard := <-l.echoed:
			if heard == word {
				return nil
			}
		case <-l.flowing:
			silent = 0
		case <-time.After(echoPatience / tries):
			if silent++; silent == tries {
				return fmt.Errorf("the broker refuses the fleet's messages; let this device's user read and write %s/_fleet/#", l.prefix)
			}
			if _, err := l.conn.Send(ctx, echo); err != nil {
				return err
			}
		case <-l.conn.Broken():
			return l.conn.Err()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
