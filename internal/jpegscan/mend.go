package jpegscan

import (
	"bytes"
	"slices"
)

// The share of a scan's blocks that may be missing. A file without its end marker was probably cut off in a
// copy, and its owner has a better one.
const mostLost, mostLostIfCut = 0.3, 0.1

// block is 64 coefficients in the file's order.
type block [64]int16

// mender collects all the coefficients that a file holds.
type mender struct {
	parser
	bits   bitReader
	planes map[*component][]block
	// lost is the largest share of blocks that a scan lacked.
	lost float64
}

// Mend returns the picture as a plain JPEG of one scan. Like libjpeg it reads progressive files with restarts, passes
// over stray bytes and whatever follows the picture, and leaves grey what a scan lacks. It is false if too much is
// missing. The caller has checked the picture's size.
func Mend(file []byte) ([]byte, bool) {
	m := &mender{planes: map[*component][]block{}}
	whole, finished := false, 0
	for m.start(file); m.nextScan(); {
		m.readScan()
		whole = bytes.Contains(m.rest, []byte{0xFF, markerEnd})
		if m.to == 63 && m.shift == 0 {
			finished += len(m.scanned)
		}
		if !m.progressive && finished >= len(m.components) {
			break
		}
	}
	if len(m.planes) == 0 || len(m.planes) < len(m.components) || m.lost > mostLost || m.lost > mostLostIfCut && !whole {
		return nil, false
	}
	// A progressive file that ends between two scans is all there, but blurred.
	if !whole && finished < len(m.components) {
		return nil, false
	}
	return m.write(), true
}

// eachBlock visits the blocks of one unit of an interleaved scan.
func (m *mender) eachBlock(unit int, components []*component, visit func(i int, b *block)) {
	x, y := unit%m.columns, unit/m.columns
	for i, c := range components {
		plane := m.planes[c]
		for k := range c.across * c.down {
			visit(i, &plane[(y*c.down+k/c.across)*m.columns*c.across+x*c.across+k%c.across])
		}
	}
}

func (m *mender) readScan() {
	for _, c := range m.scanned {
		if m.planes[c] == nil {
			m.planes[c] = make([]block, m.columns*c.across*m.rows*c.down)
		}
	}
	units, readUnit := m.columns*m.rows, func(unit int) { m.eachBlock(unit, m.scanned, m.readBlock) }
	if c := m.scanned[0]; len(m.scanned) == 1 {
		// Here a unit is one block, also between restarts, which is where Go's decoders go wrong.
		columns, rows := (m.w*c.across+m.unitW-1)/m.unitW, (m.h*c.down+m.unitH-1)/m.unitH
		plane := m.planes[c]
		units, readUnit = columns*rows, func(unit int) { m.readBlock(0, &plane[unit/columns*m.columns*c.across+unit%columns]) }
	}
	gap, read := m.restartGap, 0
	if gap == 0 {
		gap = units
	}
	for interval := 0; interval*gap < units; interval++ {
		restart := m.nextInterval()
		m.bits = bitReader{coded: m.coded, end: m.codedBits()}
		for unit := interval * gap; unit < min((interval+1)*gap, units); unit++ {
			if readUnit(unit); m.bits.failed() {
				break
			}
			read++
		}
		if restart < 0 {
			break
		}
		// Restarts count to eight, so a gap in their numbers is intervals that are missing.
		if skipped := (restart - interval) & 7; skipped <= 2 {
			interval += skipped
		}
	}
	m.lost = max(m.lost, 1-float64(read)/float64(units))
}

// readBlock adds what the scan has for a block of its i-th component.
func (m *mender) readBlock(i int, b *block) {
	c, r, from := m.scanned[i], &m.bits, m.from
	if from == 0 {
		if from = 1; m.refining {
			b[0] |= int16(r.take(1)) << m.shift
		} else {
			_, change := r.next(c.first)
			r.means[i] += change
			b[0] = r.means[i] << m.shift
		}
	}
	switch {
	case from > m.to:
	case m.refining:
		m.refineBand(b[from:m.to+1], c.others)
	default:
		m.readBand(b[from:m.to+1], c.others)
	}
}

// nextInBand returns the next coefficient and the zeros before it. It is false if the block has no more.
func (m *mender) nextInBand(table *huffman) (zeros int, value int16, ok bool) {
	r := &m.bits
	if r.ended == 0 {
		if zeros, value = r.next(table); value != 0 || zeros == 15 {
			return zeros, value, true
		}
		if r.ended = 1; m.progressive {
			r.ended = 1<<zeros + r.take(zeros)
		}
	}
	r.ended--
	return 0, 0, false
}

func (m *mender) readBand(band []int16, table *huffman) {
	for k := 0; k < len(band); k++ {
		zeros, value, ok := m.nextInBand(table)
		if k += zeros; !ok || k >= len(band) {
			return
		}
		band[k] = value << m.shift
	}
}

// refineBand follows section G.1.2.3 of the standard: each coefficient that is passed over gets one more bit.
func (m *mender) refineBand(band []int16, table *huffman) {
	for k := 0; k < len(band); k++ {
		zeros, value, ok := m.nextInBand(table)
		if !ok {
			zeros = len(band)
		}
		for ; k < len(band) && (band[k] != 0 || zeros > 0); k++ {
			if band[k] == 0 {
				zeros--
			} else if m.bits.take(1) == 1 {
				band[k] += min(max(band[k], -1), 1) << m.shift
			}
		}
		if k < len(band) {
			band[k] = value << m.shift
		}
	}
}

// write uses a Huffman table in which each symbol is its own code of eight bits. The file is large, but short-lived.
func (m *mender) write() []byte {
	table := []byte{7: 255, 15: 0}
	for symbol := range byte(255) {
		table = append(table, symbol)
	}
	file := append([]byte{0xFF, markerStart}, m.kept...)
	file = appendSegment(file, markerExtended, m.frame)
	file = appendSegment(file, markerHuffman, slices.Concat([]byte{0}, table, []byte{0x10}, table))
	var all []*component
	scan := []byte{byte(len(m.components))}
	for i := range m.components {
		all, scan = append(all, &m.components[i]), append(scan, m.components[i].id, 0)
	}
	w := bitWriter{file: appendSegment(file, markerScan, append(scan, 0, 63, 0))}
	for unit := range m.columns * m.rows {
		m.eachBlock(unit, all, w.putBlock)
	}
	w.put(0x7F, 7)
	return append(w.file, 0xFF, markerEnd)
}
