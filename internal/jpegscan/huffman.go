package jpegscan

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/jpeg"
)

// StandardTables is the segment of Huffman tables that many webcams leave out. It is borrowed from
// Go's encoder, which writes all four as one segment.
func StandardTables() []byte {
	var sample bytes.Buffer
	_ = jpeg.Encode(&sample, image.NewRGBA(image.Rect(0, 0, 1, 1)), nil) // a Buffer cannot fail
	marker := []byte{0xFF, markerHuffman}
	_, rest, _ := bytes.Cut(sample.Bytes(), marker)
	return append(marker, rest[:binary.BigEndian.Uint16(rest)]...)
}

// shortCode is the length of the longest Huffman code that one look-up finds.
const shortCode = 10

type huffman struct {
	short           [1 << shortCode]code
	counts, symbols []byte // the number of codes of each length, and what they stand for
}

// code is a symbol, whose upper half counts zeros and whose lower half is the size of the value that follows. The
// length covers both the code and that value.
type code struct{ symbol, length uint8 }

// value returns the number that follows the code, with which the bits start.
func (c code) value(bits uint64) int32 {
	size := c.symbol & 15
	value := int32(bits << (c.length - size) >> (64 - size))
	if value < 1<<size>>1 {
		value -= 1<<size - 1
	}
	return value
}

func (h *huffman) set(counts, symbols []byte) bool {
	*h = huffman{counts: append(h.counts[:0], counts...), symbols: append(h.symbols[:0], symbols...)}
	at := 0
	for length := uint8(1); length <= shortCode; length++ {
		for _, symbol := range symbols[:counts[length-1]] {
			end := at + len(h.short)>>length
			if end > len(h.short) {
				return false
			}
			for ; at < end; at++ {
				h.short[at] = code{symbol, length + symbol&15}
			}
		}
		symbols = symbols[counts[length-1]:]
	}
	return true
}

// long returns the code that the bits start with, or one of no length.
func (h *huffman) long(bits uint64) code {
	first, symbols := 0, h.symbols
	for i, count := range h.counts {
		if n := int(bits>>(63-i)) - first; n >= 0 && n < int(count) {
			return code{symbols[n], uint8(i+1) + symbols[n]&15}
		}
		first, symbols = 2*(first+int(count)), symbols[count:]
	}
	return code{}
}
