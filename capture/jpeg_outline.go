package capture

import (
	"bytes"
	"encoding/binary"

	"edged/internal/photo"
)

// More JPEG markers.
const (
	markerBaseline     = 0xC0
	markerScan         = 0xDA
	markerQuantisation = 0xDB
	markerRestarts     = 0xDD
)

// outliner reads the mean brightness of each 8×8 block of a baseline JPEG. It steps over the other coefficients, which
// takes about a seventh of the time of decoding. It keeps its memory from frame to frame.
type outliner struct {
	standard []byte        // the Huffman tables that webcams leave out
	tables   [2][4]huffman // for the means, and for the other coefficients
	coded    []byte
}

// outline is a JPEG's blocks of brightness, in the file's order and in eighths of a level.
type outline struct {
	w, h  int
	step  int32 // the file's rounding
	means []int32
}

// jpegHeader is what comes before a JPEG's scan.
type jpegHeader struct {
	steps      [4]int32 // of the means, by table
	frame      []byte   // the SOF segment
	restartGap int
}

// read reports whether the file is whole and of the usual kind: baseline, with one scan.
func (r *outliner) read(dst *outline, file []byte) bool {
	if r.standard == nil {
		r.standard = photo.StandardHuffmanSegment()[4:]
	}
	var header jpegHeader
	rest, ok := bytes.CutPrefix(file, []byte{0xFF, markerStart})
	for ok = ok && r.define(r.standard); ok && len(rest) >= 4 && rest[0] == 0xFF; {
		marker, end := rest[1], 2+int(binary.BigEndian.Uint16(rest[2:]))
		if end < 4 || end > len(rest) {
			break
		}
		segment := rest[4:end]
		switch rest = rest[end:]; {
		case marker == markerScan:
			return r.scan(dst, &header, segment, rest)
		case marker == markerHuffman:
			ok = r.define(segment)
		case marker == markerBaseline:
			header.frame = segment
		case marker == markerRestarts && len(segment) == 2:
			header.restartGap = int(binary.BigEndian.Uint16(segment))
		case marker == markerQuantisation:
			for ; len(segment) >= 65 && segment[0] < 4; segment = segment[65:] {
				header.steps[segment[0]] = int32(segment[1])
			}
			ok = len(segment) == 0
		}
	}
	return false
}

// define reads a segment of Huffman tables.
func (r *outliner) define(segment []byte) bool {
	for len(segment) >= 17 && segment[0]&^0x13 == 0 {
		end := 17
		for _, count := range segment[1:17] {
			end += int(count)
		}
		if end > len(segment) || !r.tables[segment[0]>>4][segment[0]&3].set(segment[1:17], segment[17:end]) {
			return false
		}
		segment = segment[end:]
	}
	return len(segment) == 0
}

func (r *outliner) scan(dst *outline, header *jpegHeader, segment, data []byte) bool {
	frame, components := header.frame, (len(segment)-4)/2
	if components != 1 && components != 3 || len(frame) != 6+3*components {
		return false
	}
	dst.h, dst.w = int(binary.BigEndian.Uint16(frame[1:])), int(binary.BigEndian.Uint16(frame[3:]))
	dst.step, dst.means = header.steps[frame[8]&3], dst.means[:0]
	var across, down [3]int
	for c := range components {
		if across[c], down[c] = int(frame[7+3*c]>>4), int(frame[7+3*c]&15); components == 1 {
			across[c], down[c] = 1, 1
		}
		if across[c]*down[c] == 0 || across[c] > across[0] || down[c] > down[0] || segment[1+2*c] != frame[6+3*c] {
			return false
		}
	}
	if dst.step == 0 || (layout{w: dst.w, h: dst.h}).check() != nil {
		return false
	}
	r.unstuff(data)
	at, mean := 0, int32(0)
	for unit := range ((dst.w-1)/(8*across[0]) + 1) * ((dst.h-1)/(8*down[0]) + 1) {
		if header.restartGap > 0 && unit%header.restartGap == 0 {
			at, mean = (at+7)&^7, 0
		}
		for c := range components {
			for range across[c] * down[c] {
				var change int32
				if at, change = skipBlock(r.coded, at, &r.tables[0][segment[2+2*c]>>4&3], &r.tables[1][segment[2+2*c]&3]); at < 0 {
					return false
				}
				if c == 0 {
					mean += change
					dst.means = append(dst.means, mean*dst.step)
				}
			}
		}
	}
	return (at+7)/8 == len(r.coded)-codedSlack
}

// codedSlack is the zeros after a scan's bits, which let its last be read in a whole word.
const codedSlack = 8

// unstuff keeps a scan's bits without the bytes that follow 0xFF, and without its restart markers.
func (r *outliner) unstuff(data []byte) {
	r.coded = r.coded[:0]
	for {
		plain, rest, _ := bytes.Cut(data, []byte{0xFF})
		r.coded = append(r.coded, plain...)
		if len(rest) > 0 && rest[0] == 0 {
			r.coded = append(r.coded, 0xFF)
		} else if len(rest) == 0 || rest[0] < markerFirstRestart || rest[0] > markerLastRestart {
			break
		}
		data = rest[1:]
	}
	r.coded = append(r.coded, make([]byte, codedSlack)...)
}

// skipBlock returns the bit after the block that starts at bit at, or −1, and how its mean differs from the last.
func skipBlock(coded []byte, at int, first, others *huffman) (next int, change int32) {
	for k, table := 0, first; k < 64; table = others {
		if at>>3+codedSlack > len(coded) {
			return -1, 0
		}
		bits := binary.BigEndian.Uint64(coded[at>>3:]) << (at & 7)
		c := table.short[bits>>(64-shortCode)]
		if c.length == 0 {
			if c = table.long(bits); c.length == 0 {
				return -1, 0
			}
		}
		at += int(c.length)
		if size := c.symbol & 15; k == 0 && size > 0 {
			if change = int32(bits << (c.length - size) >> (64 - size)); change < 1<<(size-1) {
				change -= 1<<size - 1
			}
		} else if k > 0 && c.symbol == 0 {
			break
		}
		k += 1 + int(c.symbol>>4)
	}
	return at, change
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
