package outbox

// ledgerLine says that a broker may retain a message of ours on a topic.
type ledgerLine struct{ ledger, topic string }

// Enter notes topics in a ledger. Call it before filling them.
func (o *Outbox) Enter(ledger string, topics []string) { o.amend(ledger, topics, true) }

// Strike takes topics out of a ledger. Call it after clearing them.
func (o *Outbox) Strike(ledger string, topics []string) { o.amend(ledger, topics, false) }

// Ledger returns the topics entered and not struck since, in no order.
func (o *Outbox) Ledger(ledger string) []string {
	o.mu.Lock()
	defer o.mu.Unlock()
	var topics []string
	for line := range o.ledgers {
		if line.ledger == ledger {
			topics = append(topics, line.topic)
		}
	}
	return topics
}

func (o *Outbox) amend(ledger string, topics []string, enter bool) {
	amended := false
	o.mu.Lock()
	for _, topic := range topics {
		line := ledgerLine{ledger, topic}
		if _, entered := o.ledgers[line]; entered == enter {
			continue
		}
		if enter {
			o.ledgers[line] = struct{}{}
		} else {
			delete(o.ledgers, line)
		}
		o.changedLines[line] = struct{}{}
		o.changed, amended = true, true
	}
	o.mu.Unlock()
	if amended {
		o.Save()
	}
}
