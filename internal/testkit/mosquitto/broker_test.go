package mosquitto

import "testing"

// The proofs that no event is lost rest on this.
func TestSubscriberMissesNothingAcrossARestart(t *testing.T) {
	b := Start(t)
	s := b.Subscribe("a/#")
	b.Publish("a/kept", "1", true)
	s.WaitFor("kept", "1")
	b.Restart()
	b.Publish("a/early", "2", false)
	b.Restart()
	s.WaitFor("early", "2")
	if got := b.Retained(); len(got) != 1 || got["a/kept"] != "1" {
		t.Fatalf("retained: %v", got)
	}
}
