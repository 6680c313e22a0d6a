package notice

import (
	"sync"
	"time"

	"edged/internal/event"
)

// Wait is how long an unclear visit has to become a decided one, before anyone's phone rings for it.
const Wait = 5 * time.Second

// Patience passes on the changes of visits, but holds back those of an unclear one until it has stayed so for a while
// or has ended so. A decision in that time drops them. It is safe for concurrent use.
type Patience struct {
	wait time.Duration
	next func(event.News)

	mu   sync.Mutex
	held map[string]*held // by visit
}

type held struct {
	news  []event.News
	timer *time.Timer
}

// NewPatience calls next one change at a time, sometimes from a timer. None is left once every visit has ended.
func NewPatience(wait time.Duration, next func(event.News)) *Patience {
	return &Patience{wait: wait, next: next, held: map[string]*held{}}
}

// Receive takes the next change of a visit.
func (p *Patience) Receive(n event.News) {
	p.mu.Lock()
	defer p.mu.Unlock()
	h := p.held[n.Visit]
	switch {
	case n.Step == event.Decided && n.Decision == event.Unclear:
		p.held[n.Visit] = &held{[]event.News{n}, time.AfterFunc(p.wait, func() {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.release(n.Visit)
		})}
		return
	case h == nil:
	case n.Step == event.Entered:
		h.news = append(h.news, n)
		return
	case n.Step == event.Decided, n.Picture:
		h.news = nil
	}
	p.release(n.Visit)
	p.next(n)
}

func (p *Patience) release(visit string) {
	h := p.held[visit]
	if h == nil {
		return
	}
	h.timer.Stop()
	delete(p.held, visit)
	for _, n := range h.news {
		p.next(n)
	}
}

// DropPictures follows a removal: a face that was not recognised may be that person's.
func (p *Patience) DropPictures() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, h := range p.held {
		for i := range h.news {
			h.news[i].Crop = nil
		}
	}
}
