package history

import (
	"errors"
	"time"
)

const (
	// maxUndated bounds the visits that wait for the clock to be set, which on some devices it never is.
	maxUndated = 2000
	// leastStep is the smallest setting of the clock that is worth following.
	leastStep = 2 * time.Second
)

// undated is a visit that began before a time service had set the clock, as after a power cut on a Pi.
type undated struct {
	visit string
	key   Key
	began time.Time // with its monotonic reading
}

// redate gives those visits their true times, once the clock is set.
func (h *History) redate() error {
	h.mu.Lock()
	waiting := h.undated
	h.mu.Unlock()
	if len(waiting) == 0 || !h.clockSynced() {
		return nil
	}
	moved := map[string]Key{}
	for _, u := range waiting {
		now := time.Now()
		moved[u.visit] = u.key.movedTo(now.Add(-now.Sub(u.began)))
	}
	// Erasing keeps a recovery from finding a visit under both keys.
	err := h.file.erase(func(s *store) error {
		for visit, key := range moved {
			v, err := s.find(visit)
			if err == nil {
				err = s.move(v, key)
			}
			if err != nil && !errors.Is(err, ErrNotFound) {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for visit, key := range moved {
		h.alterPending(visit, func(p *pending) { p.Key = key })
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.undated = h.undated[len(waiting):]
	return nil
}

func (k Key) movedTo(t time.Time) Key {
	if t.Sub(k.Time()).Abs() < leastStep {
		return k
	}
	return KeyAt(t) | k%(1<<countBits)
}

func (s *store) move(v Visit, to Key) error {
	l, err := s.look(v.Key)
	if err != nil || to == v.Key {
		return err
	}
	if l != nil {
		pictures := map[Picture][]byte{}
		for _, which := range []Picture{Face, Scene} {
			if jpeg, err := s.picture(v.Key, which); err == nil {
				pictures[which] = jpeg
			}
		}
		l.Key, l.Bytes = to, 0
		err = s.putPictures(*l, pictures)
	}
	err = errors.Join(err, s.deleteVisit(v.Key))
	v.Key = to
	return errors.Join(err, s.putVisit(v))
}
