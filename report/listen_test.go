package report

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"edged/configs"
	"edged/internal/broker"
	"edged/internal/testkit/mosquitto"
	"edged/internal/update"
)

const commandTopic = "edged/porch/command"

func startListening(t *testing.T, b *mosquitto.Broker, commands bool) (*rig, *mosquitto.Subscription) {
	all := b.Subscribe("edged/+/+")
	g := newRig(t, b)
	g.settings.Commands = commands
	g.start()
	all.WaitFor("status", online)
	return g, all
}

// settle returns once everything published before it has been handled.
func settle(t *testing.T, b *mosquitto.Broker, g *rig) {
	t.Helper()
	b.Publish("edged/check-updates", "", false)
	eventually(t, "the wake message", func() bool { return strings.HasSuffix(g.called(), "check") })
}

func TestCommands(t *testing.T) {
	t.Parallel()
	b := mosquitto.Start(t)
	g, all := startListening(t, b, true)
	b.Publish(commandTopic, "disarm", false)
	all.WaitFor("state", `"armed":false`)
	b.Publish(commandTopic, " ARM\r\n", false)
	all.WaitFor("state", `"armed":true`)
	for _, command := range []string{"test", "remove Ada", `{"disarm"`, "disarm now", "\xff", "install"} {
		b.Publish(commandTopic, command, false)
	}
	b.Publish("edged/porch/check-updates", "anything", false)
	eventually(t, "the good commands alone", func() bool { return g.called() == "test install check" })
	if !g.options.State().Armed || g.logged("ignored an MQTT command") != 1 {
		t.Errorf("malformed commands disarmed it or were logged %d times", g.logged("ignored an MQTT command"))
	}

	b.Restart()
	all.WaitFor("status", online)
	b.Publish(commandTopic, "disarm", false)
	all.WaitFor("state", `"armed":false`)
}

func TestCommandsAreOffByDefault(t *testing.T) {
	t.Parallel()
	b := mosquitto.Start(t)
	g, _ := startListening(t, b, configs.Default().MQTT.Commands)
	b.Publish(commandTopic, "disarm", false)
	b.Publish(commandTopic, "test", false)
	settle(t, b, g)
	if !g.options.State().Armed || g.called() != "check" {
		t.Fatalf("a command was obeyed: %s", g.called())
	}
}

func TestRetainedCommandsAreIgnored(t *testing.T) {
	t.Parallel()
	b := mosquitto.Start(t)
	b.Publish(commandTopic, "disarm", true)
	g, _ := startListening(t, b, true)
	settle(t, b, g)
	if !g.options.State().Armed {
		t.Fatal("a retained command disarmed it")
	}
}

func TestAHugeRetainedMessageDoesNotStopEvents(t *testing.T) {
	t.Parallel()
	b := mosquitto.Start(t)
	live := b.Subscribe("edged/porch/event")
	b.Publish(commandTopic, strings.Repeat("x", broker.MaxIncoming), true)
	g := newRig(t, b)
	g.settings.Commands = true
	live.WaitFor("", g.start().visit("a1").ID)
	if g.logged("above 256 kB") == 0 {
		t.Error("the cause was not logged")
	}
}

// After a power cut and a quick boot, the broker sends the old connection's will late.
func TestALateWillIsCorrected(t *testing.T) {
	t.Parallel()
	b := mosquitto.Start(t)
	_, all := startListening(t, b, false)
	b.Publish("edged/porch/status", offline, true)
	all.WaitFor("status", offline)
	all.WaitFor("status", online)
}

func TestFleet(t *testing.T) {
	t.Parallel()
	b := mosquitto.Start(t)
	first, all := startListening(t, b, false)
	gate := newRig(t, b)
	gate.device, gate.state.Update = "gate", &update.Status{State: update.StateFailed, Installed: 3, Error: "wrong key"}
	gate.start()
	all.WaitFor("gate/status", online)
	gate.stop()
	b.Publish("edged/junk/state", "{", true)
	describe := func() (text string) {
		devices, err := Fleet(t.Context(), first.settings)
		if err != nil {
			t.Fatal(err)
		}
		for _, d := range devices {
			text += fmt.Sprintf("%s online=%v pack=%d duplicate=%v; ", d.Name, d.Online, d.ModelVersion, d.DuplicateID)
			if d.Update != nil {
				text += d.Update.Error
			}
		}
		return text
	}
	const others = "gate online=false pack=3 duplicate=false; wrong keyjunk online=false pack=0 duplicate=false; "
	alone := func() bool { return describe() == others+"porch online=true pack=3 duplicate=false; " }
	eventually(t, "three devices", alone)

	namesake := newRig(t, b).start()
	eventually(t, "both noticing", func() bool { return first.logged("same id") > 0 && namesake.logged("same id") > 0 })
	eventually(t, "a duplicate", func() bool { return describe() == others+"porch online=true pack=3 duplicate=true; " })
	if first.logged("connected") != 1 || len(all.All()) > 20 {
		t.Errorf("the two fight: %d connections, %d messages", first.logged("connected"), len(all.All()))
	}
	namesake.stop()
	eventually(t, "the end of the duplicate", alone)
}

func TestCheckFindsAWrongACL(t *testing.T) {
	t.Parallel()
	acl := filepath.Join(t.TempDir(), "acl")
	if err := os.WriteFile(acl, []byte("topic readwrite edged/porch/#\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	settings := newRig(t, mosquitto.Start(t, "acl_file "+acl)).settings
	if err := Check(t.Context(), settings, "porch"); err != nil {
		t.Errorf("an allowed device: %v", err)
	}
	if err := Check(t.Context(), settings, "gate"); err == nil || !strings.Contains(err.Error(), "edged/gate/# in the broker's ACL") {
		t.Errorf("a device that is shut out: %v", err)
	}
}

func BenchmarkFleetOf2000(b *testing.B) {
	settings := newRig(b, mosquitto.Start(b, "max_queued_messages 1000")).settings // its default
	conn, err := broker.Dial(b.Context(), settings, broker.Client{ID: "filler"})
	if err != nil {
		b.Fatal(err)
	}
	defer conn.Close()
	state := payload(Summary{State: State{ModelVersion: 3, Model: strings.Repeat("x", 500)}})
	for i := range 2000 {
		t := topics{settings.Prefix, fmt.Sprint("device", i)}
		if _, err := conn.Send(b.Context(), broker.Message{Topic: t.status(), Payload: online, Retained: true},
			broker.Message{Topic: t.state(), Payload: state, Retained: true}); err != nil {
			b.Fatal(err)
		}
	}
	for b.Loop() {
		devices, err := Fleet(b.Context(), settings)
		if err != nil || len(devices) != 2000 || slices.ContainsFunc(devices, func(d Device) bool { return !d.Online || d.ModelVersion != 3 }) {
			b.Fatalf("%d devices, or some incomplete: %v", len(devices), err)
		}
	}
}
