package boltfile

import (
	"bytes"
	"errors"
	"slices"
	"testing"
)

func TestUnsealNoticesEveryFlippedBit(t *testing.T) {
	record := Seal([]byte("payload"))
	if payload, err := Unseal(record); err != nil || string(payload) != "payload" {
		t.Fatalf("got %q, %v", payload, err)
	}
	for bit := range 8 * len(record) {
		changed := bytes.Clone(record)
		changed[bit/8] ^= 1 << (bit % 8)
		if _, err := Unseal(changed); !errors.Is(err, ErrDamaged) {
			t.Fatalf("bit %d: %v", bit, err)
		}
	}
}

func FuzzSalvageFindsRecordsAmongRubbish(f *testing.F) {
	for gap := pageSize - 16; gap < pageSize+16; gap++ {
		f.Add(uint16(gap), []byte("EDGR\xff\x00\x00\x00EDG"))
		f.Add(uint16(gap), []byte{})
	}
	f.Fuzz(func(t *testing.T, gap uint16, rubbish []byte) {
		long := bytes.Repeat([]byte("long"), 3000)
		file := slices.Concat(make([]byte, gap), rubbish, Seal([]byte("short")), rubbish, Seal(long))
		found := slices.Collect(Salvage(bytes.NewReader(file), int64(len(file))))
		for _, want := range [][]byte{[]byte("short"), long} {
			if !slices.ContainsFunc(found, func(p []byte) bool { return bytes.Equal(p, want) }) {
				t.Errorf("the record of %d bytes was not found", len(want))
			}
		}
	})
}
