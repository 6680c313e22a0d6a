package fleet

import (
	"fmt"
	"strings"
)

// shards divide the records, so that they can be read a part at a time: mosquitto drops what it has
// for a client beyond a thousand messages.
const shards = 32

// The kinds of message, each the first level below the fleet's own.
const (
	recordKind = "record"
	photoKind  = "photo"
	statusKind = "device"
	willKind   = "left"
	echoKind   = "echo"
)

// topics names a fleet's topics. Fleets with different keys never meet.
type topics struct {
	key    *Key
	prefix string
	base   string
}

func newTopics(key *Key, prefix string) topics {
	return topics{key, prefix, fmt.Sprintf("%s/_fleet/%.4x/", prefix, key.tag("fleet"))}
}

func (t topics) of(kind string, about ...string) string {
	return fmt.Sprintf("%s%s/%x", t.base, kind, t.key.tag(append([]string{kind}, about...)...))
}

func (t topics) all(kind string) string { return t.base + kind + "/+" }

func (t topics) record(mark string) string {
	tag := t.key.tag(recordKind, mark)
	return fmt.Sprintf("%s%s/%d/%x", t.base, recordKind, tag[0]%shards, tag)
}

func (t topics) shard(n int) string { return fmt.Sprintf("%s%s/%d/+", t.base, recordKind, n) }

func (t topics) photo(p photo) string { return t.of(photoKind, p.Mark, p.Face) }

// kindOf is empty for a topic that is not the fleet's.
func (t topics) kindOf(topic string) string {
	below, ours := strings.CutPrefix(topic, t.base)
	if !ours {
		return ""
	}
	kind, _, _ := strings.Cut(below, "/")
	return kind
}

// presence is where every device on the broker says that it is online, whether or not it has the key.
func (t topics) presence() string { return t.prefix + "/+/status" }

func (t topics) devicePresent(topic string) (name string, ok bool) {
	name, ok = strings.CutSuffix(strings.TrimPrefix(topic, t.prefix+"/"), "/status")
	return name, ok && !strings.Contains(name, "/")
}

// photo names one crop.
type photo struct {
	Mark string `json:"mark"`
	Face string `json:"face"`
}
