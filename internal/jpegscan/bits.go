package jpegscan

import (
	"encoding/binary"
	"math/bits"
)

// bitReader reads the bits between two restarts. Past their end, or after a bad code, it gives zeros.
type bitReader struct {
	coded   []byte
	at, end int
	means   [4]int16 // of each component's last block
	ended   int      // blocks to come that have no more coefficients
}

func (r *bitReader) failed() bool { return r.at > r.end }

func (r *bitReader) peek() uint64 {
	if r.failed() {
		return 0
	}
	return binary.BigEndian.Uint64(r.coded[r.at>>3:]) << (r.at & 7)
}

func (r *bitReader) take(n int) int {
	value := r.peek() >> (64 - n)
	r.at += n
	return int(value)
}

func (r *bitReader) next(table *huffman) (zeros int, value int16) {
	word := r.peek()
	c := table.short[word>>(64-shortCode)]
	if c.length == 0 {
		c = table.long(word)
	}
	if r.at += int(c.length); c.length == 0 || r.failed() {
		r.at = r.end + 1
		return 0, 0
	}
	return int(c.symbol >> 4), int16(c.value(word))
}

// bitWriter writes a scan in which every symbol takes eight bits.
type bitWriter struct {
	file    []byte
	pending uint32
	count   int
	means   [4]int16
}

func (w *bitWriter) put(value, n int) {
	w.pending = w.pending<<n | uint32(value)&(1<<n-1)
	for w.count += n; w.count >= 8; w.count -= 8 {
		b := byte(w.pending >> (w.count - 8))
		if w.file = append(w.file, b); b == 0xFF {
			w.file = append(w.file, 0)
		}
	}
}

func (w *bitWriter) putValue(zeros, value int) {
	const largest = 1<<14 - 1 // only damage gives more
	value = min(max(value, -largest), largest)
	size := bits.Len(uint(max(value, -value)))
	if value < 0 {
		value--
	}
	w.put(zeros<<4|size, 8)
	w.put(value, size)
}

func (w *bitWriter) putBlock(i int, b *block) {
	w.putValue(0, int(b[0])-int(w.means[i]))
	w.means[i] = b[0]
	zeros := 0
	for _, value := range b[1:] {
		if value == 0 {
			zeros++
			continue
		}
		for ; zeros > 15; zeros -= 16 {
			w.putValue(15, 0)
		}
		w.putValue(zeros, int(value))
		zeros = 0
	}
	if zeros > 0 {
		w.putValue(0, 0)
	}
}
