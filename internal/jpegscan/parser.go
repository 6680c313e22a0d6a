// Package jpegscan reads a JPEG's coefficients without making pixels of them: to tell cheaply whether a
// camera's frame has changed, and to rewrite a file that browsers show but Go's decoders refuse.
package jpegscan

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// Markers. Each follows a 0xFF byte.
const (
	markerBaseline     = 0xC0
	markerExtended     = 0xC1
	markerProgressive  = 0xC2
	markerHuffman      = 0xC4
	markerFirstRestart = 0xD0
	markerStart        = 0xD8
	markerEnd          = 0xD9
	markerScan         = 0xDA
	markerQuantisation = 0xDB
	markerRestarts     = 0xDD
	markerJFIF         = 0xE0
	markerAdobe        = 0xEE
)

func isRestart(marker byte) bool { return marker&^7 == markerFirstRestart }

// component is one of a picture's planes.
type component struct {
	id, quantiser byte
	across, down  int      // its blocks in one unit
	first, others *huffman // in the present scan: for the means, and for the other coefficients
}

// parser goes through a file scan by scan.
type parser struct {
	rest     []byte
	standard []byte // StandardTables
	tables   [2][4]huffman
	steps    [4]int32 // of the means, by quantiser
	// kept are the segments that say what the coefficients mean.
	kept []byte

	frame         []byte // the segment
	progressive   bool
	w, h          int
	unitW, unitH  int
	columns, rows int // of units
	components    []component
	restartGap    int
	scanned       []*component
	from, to      int // the scan's coefficients
	refining      bool
	shift         uint8
	coded         []byte // the bits up to the next restart
}

func (p *parser) start(file []byte) {
	if p.standard == nil {
		p.standard = StandardTables()[4:]
	}
	p.define(p.standard)
	p.rest, p.kept, p.frame, p.restartGap, p.steps = file, p.kept[:0], nil, 0, [4]int32{}
}

// nextMarker skips whatever comes before a marker, as libjpeg does. It is 0 at the end of the file.
func (p *parser) nextMarker() byte {
	for {
		if _, p.rest, _ = bytes.Cut(p.rest, []byte{0xFF}); len(p.rest) == 0 {
			return 0
		}
		if marker := p.rest[0]; marker != 0 && marker != 0xFF {
			p.rest = p.rest[1:]
			return marker
		}
	}
}

// nextScan reads up to a scan's bits. It is false at the end, and at a segment that makes no sense.
func (p *parser) nextScan() bool {
	for ok := true; ok; {
		marker := p.nextMarker()
		if marker == markerStart && p.frame == nil || isRestart(marker) {
			continue
		}
		if marker < markerBaseline || marker == markerStart || marker == markerEnd || len(p.rest) < 2 {
			break
		}
		end := max(2, int(binary.BigEndian.Uint16(p.rest)))
		if end > len(p.rest) {
			break
		}
		segment := p.rest[2:end]
		if p.rest = p.rest[end:]; marker == markerScan {
			return p.setScan(segment)
		}
		ok = p.take(marker, segment)
	}
	return false
}

func (p *parser) take(marker byte, segment []byte) bool {
	switch marker {
	case markerHuffman:
		return p.define(segment)
	case markerBaseline, markerExtended, markerProgressive:
		p.progressive = marker == markerProgressive
		return p.frame == nil && p.setFrame(segment)
	case markerRestarts:
		if len(segment) == 2 {
			p.restartGap = int(binary.BigEndian.Uint16(segment))
		}
	case markerQuantisation:
		// Only whole tables are kept. One of 16-bit steps gives no outline.
		for table := segment; len(table) > 0 && table[0]&^0x13 == 0; {
			length := 65 + 64*int(table[0]>>4)
			if length > len(table) {
				break
			} else if table[0] < 4 {
				p.steps[table[0]] = int32(table[1])
			}
			p.kept, table = appendSegment(p.kept, marker, table[:length]), table[length:]
		}
	case markerJFIF, markerAdobe:
		p.kept = appendSegment(p.kept, marker, segment)
	}
	return true
}

func appendSegment(file []byte, marker byte, segment []byte) []byte {
	return append(binary.BigEndian.AppendUint16(append(file, 0xFF, marker), uint16(len(segment)+2)), segment...)
}

// define reads a segment of Huffman tables.
func (p *parser) define(segment []byte) bool {
	for len(segment) >= 17 && segment[0]&^0x13 == 0 {
		end := 17
		for _, count := range segment[1:17] {
			end += int(count)
		}
		if end > len(segment) || !p.tables[segment[0]>>4][segment[0]&3].set(segment[1:17], segment[17:end]) {
			return false
		}
		segment = segment[end:]
	}
	return len(segment) == 0
}

func (p *parser) setFrame(segment []byte) bool {
	if len(segment) < 9 || segment[0] != 8 || segment[5] > 4 || len(segment) != 6+3*int(segment[5]) {
		return false
	}
	p.h, p.w = int(binary.BigEndian.Uint16(segment[1:])), int(binary.BigEndian.Uint16(segment[3:]))
	p.components, p.unitW, p.unitH = p.components[:0], 0, 0
	for field := range slices.Chunk(segment[6:], 3) {
		c := component{id: field[0], across: int(field[1] >> 4), down: int(field[1] & 15), quantiser: field[2] & 3}
		if segment[5] == 1 {
			c.across, c.down = 1, 1
		}
		if c.across*c.down == 0 || max(c.across, c.down) > 4 {
			return false
		}
		p.components, p.unitW, p.unitH = append(p.components, c), max(p.unitW, 8*c.across), max(p.unitH, 8*c.down)
	}
	p.frame, p.columns, p.rows = segment, (p.w+p.unitW-1)/p.unitW, (p.h+p.unitH-1)/p.unitH
	return p.w > 0 && p.h > 0
}

func (p *parser) setScan(segment []byte) bool {
	if p.frame == nil || len(segment) < 6 || segment[0] > 4 || len(segment) != 4+2*int(segment[0]) {
		return false
	}
	fields, band := segment[1:len(segment)-3], segment[len(segment)-3:]
	p.scanned = p.scanned[:0]
	for field := range slices.Chunk(fields, 2) {
		i := slices.IndexFunc(p.components, func(c component) bool { return c.id == field[0] })
		if i < 0 || slices.Contains(p.scanned, &p.components[i]) {
			return false
		}
		c := &p.components[i]
		c.first, c.others, p.scanned = &p.tables[0][field[1]>>4&3], &p.tables[1][field[1]&3], append(p.scanned, c)
	}
	if p.from, p.to, p.refining, p.shift = 0, 63, false, 0; p.progressive {
		p.from, p.to, p.refining, p.shift = int(band[0]), int(band[1]), band[2]>>4 != 0, band[2]&15
	}
	return p.from <= p.to && p.to < 64
}

// codedSlack is the zeros after a scan's bits, which let its last be read in a whole word.
const codedSlack = 8

// nextInterval sets coded to the bits up to the next marker, without the bytes that follow 0xFF. It steps over
// that marker and returns its number if it is a restart, and otherwise returns −1.
func (p *parser) nextInterval() (restart int) {
	p.coded, restart = p.coded[:0], -1
	for {
		plain, after, _ := bytes.Cut(p.rest, []byte{0xFF})
		p.coded, p.rest = append(p.coded, plain...), p.rest[len(plain):]
		for len(after) > 0 && after[0] == 0xFF {
			after = after[1:]
		}
		if len(after) > 0 && after[0] == 0 {
			p.coded, p.rest = append(p.coded, 0xFF), after[1:]
			continue
		}
		if len(after) > 0 && isRestart(after[0]) {
			restart, p.rest = int(after[0]&7), after[1:]
		}
		p.coded = append(p.coded, make([]byte, codedSlack)...)
		return restart
	}
}

func (p *parser) codedBits() int { return 8 * (len(p.coded) - codedSlack) }
