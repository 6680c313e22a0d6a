package pack

import (
	"encoding/binary"
	"fmt"
	"math"
	"sync"

	"github.com/cespare/xxhash/v2"
	"github.com/x448/float16"
)

// Precision is the number of bits in which a matrix's values are stored.
type Precision int

// The precisions of a stored matrix.
const (
	Float16 Precision = 16
	Float32 Precision = 32
)

func (p Precision) bytes() int { return int(p) / 8 }

// maxExponent keeps a matrix's scale, and its inverse, inside float32.
const maxExponent = 120

// Matrix is a row-major matrix in its stored form. It is immutable.
type Matrix struct {
	Rows, Cols int

	precision Precision
	exponent  int // Float16 values stand for themselves times 2^exponent.
	checksum  uint64
	data      []byte
}

// NewMatrix stores rows × cols values. Float16 keeps about three digits, at any
// overall magnitude. It panics if the number of values is not rows × cols.
func NewMatrix(rows, cols int, values []float32, precision Precision) Matrix {
	if rows < 0 || cols < 0 || rows*cols != len(values) {
		panic(fmt.Sprintf("pack: %d values for a %d×%d matrix", len(values), rows, cols))
	}
	m := Matrix{Rows: rows, Cols: cols, precision: precision, data: make([]byte, 0, len(values)*precision.bytes())}
	if precision == Float16 {
		m.exponent = halfExponent(values)
		scale := powerOfTwo(-m.exponent)
		for _, v := range values {
			m.data = binary.LittleEndian.AppendUint16(m.data, float16.Fromfloat32(v*scale).Bits())
		}
	} else {
		for _, v := range values {
			m.data = binary.LittleEndian.AppendUint32(m.data, math.Float32bits(v))
		}
	}
	m.checksum = xxhash.Sum64(m.data)
	return m
}

// halfExponent puts the largest value just under 2^15, so that nothing
// overflows float16 and small values keep their digits.
func halfExponent(values []float32) int {
	var largest float32
	for _, v := range values {
		if size := max(v, -v); size > largest && size <= math.MaxFloat32 {
			largest = size
		}
	}
	_, exponent := math.Frexp(float64(largest))
	return max(exponent-15, -maxExponent)
}

func powerOfTwo(exponent int) float32 { return float32(math.Ldexp(1, exponent)) }

// Checksum is equal for equal matrices.
func (m Matrix) Checksum() uint64 { return m.checksum }

// Floats decodes the values into a new slice.
func (m Matrix) Floats() []float32 {
	if m.precision != Float16 {
		values := make([]float32, len(m.data)/4)
		for i := range values {
			values[i] = math.Float32frombits(binary.LittleEndian.Uint32(m.data[4*i:]))
		}
		return values
	}
	table, scale := halves(), powerOfTwo(m.exponent)
	values := make([]float32, len(m.data)/2)
	for i := range values {
		values[i] = table[binary.LittleEndian.Uint16(m.data[2*i:])] * scale
	}
	return values
}

// halves maps every float16 to its float32.
var halves = sync.OnceValue(func() *[1 << 16]float32 {
	table := new([1 << 16]float32)
	for bits := range table {
		table[bits] = float16.Frombits(uint16(bits)).Float32()
	}
	return table
})

func (m Matrix) section(name string) section {
	return section{
		Kind: kindMatrix, Name: name, Size: len(m.data), Checksum: m.checksum, data: m.data,
		Rows: m.Rows, Cols: m.Cols, Precision: m.precision, Exponent: m.exponent,
	}
}

func (s section) matrix() (Matrix, error) {
	known := (s.Precision == Float16 || s.Precision == Float32) && s.Exponent >= -maxExponent && s.Exponent <= maxExponent
	bounded := s.Rows >= 0 && s.Rows <= MaxSize && s.Cols >= 0 && s.Cols <= MaxSize
	if !known || !bounded || int64(s.Rows)*int64(s.Cols)*int64(s.Precision.bytes()) != int64(s.Size) {
		return Matrix{}, damaged("the shape of matrix %q, %d×%d of %d bits, does not fit its %d bytes",
			s.Name, s.Rows, s.Cols, s.Precision, s.Size)
	}
	return Matrix{Rows: s.Rows, Cols: s.Cols, precision: s.Precision, exponent: s.Exponent, checksum: s.Checksum, data: s.data}, nil
}
