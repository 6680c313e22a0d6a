package report

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"edged/configs"
	"edged/internal/broker"
)

// maxDevices bounds the memory of Fleet, whatever the broker holds.
const maxDevices = 10_000

// Check connects as the daemon would and sends itself a message on the device's
// echo topic, which disturbs no daemon and no dashboard. An error names the cause.
func Check(ctx context.Context, settings configs.MQTT, device string) error {
	t := topics{settings.Prefix, device}
	word := rand.Text()
	heard, hear := context.WithCancel(context.Background())
	defer hear()
	conn, err := broker.Dial(ctx, settings, broker.Client{ID: broker.NewClientID("edged-check"), Receive: func(m broker.Message) {
		if m.Payload == word {
			hear()
		}
	}})
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := conn.Subscribe(ctx, t.echo()); err != nil {
		return err
	}
	if _, err := conn.Send(ctx, broker.Message{Topic: t.echo(), Payload: word}); err != nil {
		return err
	}
	select {
	case <-heard.Done():
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(2 * time.Second):
		return errors.New(aclAdvice(t))
	}
}

// Device is what a broker retains about one device. The Summary of one that is
// offline is its last.
type Device struct {
	Name   string `json:"device"`
	Online bool   `json:"online"`
	Summary
}

// Fleet lists the devices under the settings' prefix, by name. It only reads.
func Fleet(ctx context.Context, settings configs.MQTT) ([]Device, error) {
	survey := fleetSurvey{prefix: settings.Prefix, devices: map[string]Device{}, found: make(chan struct{}, 1)}
	conn, err := broker.Dial(ctx, settings, broker.Client{ID: broker.NewClientID("edged-fleet"), Receive: survey.note})
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	everyone := topics{settings.Prefix, "+"}
	began := time.Now()
	if err := conn.Subscribe(ctx, everyone.status(), everyone.state()); err != nil {
		return nil, err
	}
	// MQTT does not mark the last retained message, so a pause has to.
	pause := 300*time.Millisecond + 4*time.Since(began)
	for {
		select {
		case <-survey.found:
		case <-time.After(pause):
			return survey.list(), nil
		case <-conn.Broken():
			return nil, conn.Err()
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

type fleetSurvey struct {
	prefix string
	found  chan struct{} // a retained message has come

	mu      sync.Mutex
	devices map[string]Device
}

func (f *fleetSurvey) note(m broker.Message) {
	name, _, _ := strings.Cut(strings.TrimPrefix(m.Topic, f.prefix+"/"), "/")
	f.mu.Lock()
	defer f.mu.Unlock()
	device, known := f.devices[name]
	if m.Payload == "" || !plainWord.MatchString(name) || !known && len(f.devices) == maxDevices {
		return
	}
	device.Name = name
	if m.Topic == (topics{f.prefix, name}).status() {
		device.Online = m.Payload == online
	} else {
		var summary Summary
		if json.Unmarshal([]byte(m.Payload), &summary) != nil {
			summary = Summary{State: State{Problems: []string{"its state on the broker cannot be read"}}}
		}
		device.Summary = summary
	}
	f.devices[name] = device
	if m.Retained {
		select {
		case f.found <- struct{}{}:
		default:
		}
	}
}

func (f *fleetSurvey) list() []Device {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.SortedFunc(maps.Values(f.devices), func(a, b Device) int { return strings.Compare(a.Name, b.Name) })
}
