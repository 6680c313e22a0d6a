package outbox

import (
	"iter"
	"maps"
	"slices"
)

// ledgerLine says that a broker may retain a message of ours on a topic.
type ledgerLine struct{ ledger, topic string }

// Enter notes topics in a ledger. Call it before filling them.
func (o *Outbox) Enter(ledger string, topics []string) {
	entered := false
	o.mu.Lock()
	for _, topic := range topics {
		line := ledgerLine{ledger, topic}
		if _, ok := o.ledgers[line]; !ok {
			o.ledgers[line], o.changedLines[line] = struct{}{}, struct{}{}
			o.changed, entered = true, true
		}
	}
	o.mu.Unlock()
	if entered {
		o.Save()
	}
}

// StrikeAll erases the lines that match from all ledgers. Call it after clearing their topics.
func (o *Outbox) StrikeAll(match func(ledger, topic string) bool) {
	defer o.Save()
	o.mu.Lock()
	defer o.mu.Unlock()
	for line := range o.ledgers {
		if match(line.ledger, line.topic) {
			delete(o.ledgers, line)
			o.changedLines[line] = struct{}{}
			o.changed, o.erasing = true, true
		}
	}
}

// Lines yields each ledger and topic entered and not struck since, in no order.
func (o *Outbox) Lines() iter.Seq2[string, string] {
	o.mu.Lock()
	defer o.mu.Unlock()
	lines := slices.Collect(maps.Keys(o.ledgers))
	return func(yield func(ledger, topic string) bool) {
		for _, line := range lines {
			if !yield(line.ledger, line.topic) {
				return
			}
		}
	}
}
