package report

import (
	"slices"

	"edged/internal/broker"
	"edged/internal/event"
	"edged/internal/picture"
)

const (
	// mostSnapshots may wait for the broker.
	mostSnapshots = 64
	// frames is how many visits have their picture in Home Assistant at a time. A phone fetches the picture some time
	// after the notification, when a single entity would already show the next person.
	frames = 8
)

type snapshot struct{ change, visit, jpeg string }

// Snapshot publishes a picture ahead of the event or notice of a change, which must follow, if the settings allow it.
// A picture never touches the disk, and is dropped if it cannot go out live.
func (r *Reporter) Snapshot(of event.Change, jpeg []byte) {
	if r.options.Settings.Snapshots && jpeg != nil {
		r.snapshots.add(snapshot{of.ID, of.Visit, string(jpeg)})
	}
}

func (r *Reporter) snapshotOf(change string) (snapshot, bool) {
	for _, s := range r.snapshots.peek() {
		if s.change == change {
			return s, true
		}
	}
	return snapshot{}, false
}

// snapshotMessages go just before an event.
func (s *session) snapshotMessages(e event.Event) []broker.Message {
	picture, ok := s.snapshotOf(e.ID)
	if !ok {
		return nil
	}
	return append(s.framing(picture), broker.Message{Topic: s.topics.snapshot(), Payload: picture.jpeg})
}

// framing puts a picture in its visit's frame, or else in the one that was taken longest ago.
func (s *session) framing(picture snapshot) []broker.Message {
	if !s.options.Settings.HomeAssistant.Discovery || slices.Contains(s.framedChanges[:], picture.change) {
		return nil
	}
	i := slices.Index(s.framedVisits[:], picture.visit)
	if i < 0 {
		i, s.nextFrame = s.nextFrame, (s.nextFrame+1)%frames
	}
	s.framedVisits[i], s.framedChanges[i] = picture.visit, picture.change
	return s.frameMessages(i, picture)
}

func (s *session) frameMessages(i int, picture snapshot) []broker.Message {
	return []broker.Message{
		{Topic: s.topics.frame(i), Payload: picture.jpeg},
		{Topic: s.topics.frameLabel(i), Payload: payload(entity{"visit": picture.visit})},
	}
}

// blanks replace every picture that a dashboard may show.
func (s *session) blanks() []broker.Message {
	blank, _ := picture.NewGrey(16, 16).JPEG(50) // only a huge picture fails
	var messages []broker.Message
	if s.options.Settings.HomeAssistant.Discovery {
		for i := range frames {
			messages = append(messages, s.frameMessages(i, snapshot{jpeg: string(blank)})...)
		}
	}
	return append(messages, broker.Message{Topic: s.topics.snapshotRemoval(), Payload: string(blank)})
}
