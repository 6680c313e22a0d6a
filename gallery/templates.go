package gallery

import (
	"math"
	"slices"

	"edged/inference"
	"edged/internal/kernel"
)

// blockRows is the number of templates that are stored and scored together: one value of each fills a cache line.
const blockRows = 64

// A value is stored in sixteen bits. Its upper byte alone ranks a template well enough to rule nearly all of them out,
// so a search reads a quarter of what float32 would take.
const (
	upper, lower = 0, 1
	byteZero     = 128       // stands for zero in either byte
	fullScale    = 127 * 256 // a template's largest value
)

// table holds templates, a row for each. Adding a row leaves an earlier copy of the table valid.
type table struct {
	width, views int
	blocks       [][2][]uint8 // the upper and the lower bytes, by view, place in the vector and row
	units        []float32    // what 1 stands for in each row
	largestUnit  float32
}

// add reports whether the template has the right length and only finite values.
func (t *table) add(template inference.Template) bool {
	var largest float32
	for _, v := range template {
		largest = max(largest, v, -v)
	}
	if len(template) != t.width*t.views || !(largest <= math.MaxFloat32) {
		return false
	}
	row, unit := len(t.units)%blockRows, max(largest, 0x1p-60)/fullScale
	if row == 0 {
		t.blocks = append(t.blocks, [2][]uint8{make([]uint8, len(template)*blockRows), make([]uint8, len(template)*blockRows)})
	}
	block := t.blocks[len(t.blocks)-1]
	for i, v := range template {
		bits := uint16(v/unit + (256*byteZero + byteZero + 0.5))
		block[upper][i*blockRows+row], block[lower][i*blockRows+row] = uint8(bits>>8), uint8(bits)
	}
	t.units, t.largestUnit = append(t.units, unit), max(t.largestUnit, unit)
	return true
}

// scoring is one descriptor's raw scores against a table.
type scoring struct {
	table   *table
	parts   []inference.Part
	zero    float32 // the product of the descriptor with bytes that stand for zeros
	raw     []float32
	slack   float32 // the most that refining changes a score
	refined []bool  // by block
}

// start scores every row roughly, in the memory of the last scoring.
func (s *scoring) start(t *table, parts []inference.Part) {
	s.table, s.parts, s.zero, s.slack = t, parts, 0, 0
	for _, p := range parts {
		for _, v := range p.Vector {
			s.zero, s.slack = s.zero+byteZero*v, s.slack+byteZero*t.largestUnit*max(v, -v)
		}
	}
	s.raw, s.refined = slices.Grow(s.raw[:0], len(t.units))[:len(t.units)], slices.Grow(s.refined[:0], len(t.blocks))[:len(t.blocks)]
	clear(s.raw)
	clear(s.refined)
	for block := range t.blocks {
		s.add(block, upper, 256)
	}
}

// refine makes a row's score exact, and those of its block.
func (s *scoring) refine(row int) {
	if block := row / blockRows; !s.refined[block] {
		s.refined[block] = true
		s.add(block, lower, 1)
	}
}

func (s *scoring) add(block, half int, worth float32) {
	t, first := s.table, block*blockRows
	raw := s.raw[first:min(first+blockRows, len(s.raw))]
	var sums, products [blockRows]float32
	for _, p := range s.parts {
		kernel.BlendRows(products[:len(raw)], t.blocks[block][half][int(p.View)*t.width*blockRows:], blockRows, p.Vector)
		for i := range sums {
			sums[i] += products[i]
		}
	}
	for i, unit := range t.units[first:][:len(raw)] {
		raw[i] += (sums[i] - s.zero) * worth * unit
	}
}
