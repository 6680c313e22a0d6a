package report

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strconv"
)

// Payloads of the status topic, and of Home Assistant's.
const (
	online  = "online"
	offline = "offline"
)

// topics names the topics of one device. docs/mqtt.md describes each.
type topics struct{ prefix, device string }

func (t topics) own(leaf string) string { return t.prefix + "/" + t.device + "/" + leaf }

func (t topics) event() string             { return t.own("event") }
func (t topics) backlog() string           { return t.own("backlog") }
func (t topics) visit() string             { return t.own("visit") }
func (t topics) notice() string            { return t.own("notice") }
func (t topics) frame(i int) string        { return t.own("visitor/" + strconv.Itoa(i+1)) }
func (t topics) frameLabel(i int) string   { return t.frame(i) + "/label" }
func (t topics) snapshot() string          { return t.own("snapshot") }
func (t topics) status() string            { return t.own("status") }
func (t topics) state() string             { return t.own("state") }
func (t topics) update() string            { return t.own("update") }
func (t topics) person(id string) string   { return t.own("person/" + level(id)) }
func (t topics) camera(name string) string { return t.own("camera/" + level(name)) }
func (t topics) command() string           { return t.own("command") }
func (t topics) echo() string              { return t.own("echo") }
func (t topics) removed() string           { return t.own("removed") }
func (t topics) wake() string              { return t.own("check-updates") }
func (t topics) wakeAll() string           { return t.prefix + "/check-updates" }

// These make a dashboard forget someone. It subscribes to the parent topic with
// /#, while an automation on the parent alone hears nothing of them.
func (t topics) eventRemoval() string    { return t.event() + "/removed" }
func (t topics) noticeRemoval() string   { return t.notice() + "/removed" }
func (t topics) snapshotRemoval() string { return t.snapshot() + "/removed" }

var plainWord = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

// level makes one topic level of any text. A plain word stays as it is; anything
// else could hold a wildcard or a slash, so a hash stands for it.
func level(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:6])
}
