package simd

import (
	"fmt"
	"math/bits"
)

// Reg is a 64-bit integer register, in Go's spelling.
type Reg string

// X is the register in ARM's spelling.
func (r Reg) X() string { return "x" + string(r[1:]) }

// At is the address offset bytes past the one in r.
func (r Reg) At(offset int) Mem { return Mem{r, offset} }

// Mem is an address.
type Mem struct {
	Base   Reg
	Offset int
}

func (m Mem) String() string { return fmt.Sprintf("%d(%s)", m.Offset, m.Base) }

// Plus is the address bytes further on.
func (m Mem) Plus(bytes int) Mem { return Mem{m.Base, m.Offset + bytes} }

// Field is an int in the kernel's arguments, or the address of a slice's first element.
type Field string

// Slice is element i of a field that is an array of slices.
func (a Field) Slice(i int) Field { return Field(fmt.Sprintf("%s+%d", a, 24*i)) }

// spare is the arm64 register that single operations may overwrite.
const spare Reg = "R16"

func (f *Func) pick(x86, arm string) string {
	if f.ISA == NEON {
		return arm
	}
	return x86
}

// operand turns a Reg, an int or a Field into something that an integer instruction accepts.
func (f *Func) operand(x any) any {
	field, ok := x.(Field)
	if !ok {
		return x
	}
	if f.ISA != NEON {
		return f.field(field)
	}
	f.Asm("MOVD", f.field(field), spare)
	return spare
}

func (f *Func) field(a Field) string {
	return fmt.Sprintf("(%sArgs_%s)(%s)", f.name, a, f.pick("AX", "R0"))
}

// Arg loads a field into a new register.
func (f *Func) Arg(a Field) Reg { return f.Copy(a) }

// Often returns a field that a loop reads, as an operand. Only arm64 needs a register for it, and has one to spare.
func (f *Func) Often(a Field) any {
	if f.ISA == NEON {
		return f.Arg(a)
	}
	return a
}

// Copy puts x, which is a Reg, an int or a Field, into a new register.
func (f *Func) Copy(x any) Reg {
	r := f.Reg()
	f.Set(r, x)
	return r
}

// Set is r = x, for a Reg, an int or a Field.
func (f *Func) Set(r Reg, x any) {
	if field, ok := x.(Field); ok {
		x = f.field(field)
	}
	f.Asm(f.pick("MOVQ", "MOVD"), x, r)
}

// Add is r += x, for a Reg, an int or a Field.
func (f *Func) Add(r Reg, x any) { f.Asm(f.pick("ADDQ", "ADD"), f.operand(x), r) }

// Sub is r -= x, for a Reg, an int or a Field.
func (f *Func) Sub(r Reg, x any) { f.Asm(f.pick("SUBQ", "SUB"), f.operand(x), r) }

// Times is r *= x, for a Reg or a Field.
func (f *Func) Times(r Reg, x any) { f.Asm(f.pick("IMULQ", "MUL"), f.operand(x), r) }

// Index is r = base + scale × index, with a scale of 1, 2, 4 or 8.
func (f *Func) Index(r, base, index Reg, scale int) {
	if f.ISA == NEON {
		f.Asm("ADD", fmt.Sprintf("%s<<%d", index, bits.TrailingZeros(uint(scale))), base, r)
		return
	}
	f.Asm("LEAQ", fmt.Sprintf("(%s)(%s*%d)", base, index, scale), r)
}

// LoadUint32 reads 32 bits into r.
func (f *Func) LoadUint32(r Reg, m Mem) { f.Asm(f.pick("MOVL", "MOVWU"), m, r) }

// LoadShorts reads one or two 16-bit values, which share 32 bits, into new registers. A missing second must be zero.
func (f *Func) LoadShorts(m Mem, count int) []Reg {
	first := f.Reg()
	f.LoadUint32(first, m)
	if count == 1 {
		return []Reg{first}
	}
	second := f.Reg()
	f.shiftRight(second, first, 16)
	f.Asm(f.pick("MOVWLZX", "MOVHU"), first, first)
	return []Reg{first, second}
}

// Locate is index = base + index × size, for an index and a size of 32 bits.
func (f *Func) Locate(index, base, size Reg) {
	if f.ISA == NEON {
		f.Word("umaddl %s, w%s, w%s, %s", index.X(), index[1:], size[1:], base.X())
		return
	}
	f.Times(index, size)
	f.Add(index, base)
}

// Prefetch asks for the cache line at m, which need not be a valid address.
func (f *Func) Prefetch(m Mem) {
	if f.ISA == NEON {
		f.Word("prfm pldl1keep, [%s, #%d]", m.Base.X(), m.Offset)
		return
	}
	f.Asm("PREFETCHT0", m)
}

// Label is a place to jump to.
type Label string

// Label makes a label, to be placed later.
func (f *Func) Label() Label {
	f.labels++
	return Label(fmt.Sprint("l", f.labels))
}

// Place puts l before the next instruction.
func (f *Func) Place(l Label) { f.lines = append(f.lines, string(l)+":") }

// Jump continues at l.
func (f *Func) Jump(l Label) { f.Asm("JMP", l) }

// Condition is a signed comparison.
type Condition string

// The comparisons.
const (
	Equal    Condition = "EQ"
	NotEqual Condition = "NE"
	Less     Condition = "LT"
	AtLeast  Condition = "GE"
)

// JumpIf continues at l if a, a Reg or a Field, compares so with b, a Reg or an int.
func (f *Func) JumpIf(a any, c Condition, b any, l Label) {
	if f.ISA == NEON {
		f.Asm("CMP", b, f.operand(a))
	} else {
		f.Asm("CMPQ", f.operand(a), b)
	}
	f.Asm(f.pick("J", "B")+string(c), l)
}

// If runs body when a compares so with b.
func (f *Func) If(a any, c Condition, b any, body func()) {
	opposite := map[Condition]Condition{Equal: NotEqual, NotEqual: Equal, Less: AtLeast, AtLeast: Less}
	end := f.Label()
	f.JumpIf(a, opposite[c], b, end)
	f.Scope(body)
	f.Place(end)
}

// Switch runs body(v) for the one of values that a equals. The last is taken when none does.
func (f *Func) Switch(a any, values []int, body func(value int)) {
	end := f.Label()
	for _, v := range values[:len(values)-1] {
		f.If(a, Equal, v, func() {
			body(v)
			f.Jump(end)
		})
	}
	f.Scope(func() { body(values[len(values)-1]) })
	f.Place(end)
}

// Repeat runs body n times, counting n down to zero. n must be at least 1.
func (f *Func) Repeat(n Reg, body func()) {
	top := f.Label()
	f.Place(top)
	f.Scope(body)
	f.Asm(f.pick("SUBQ", "SUBS"), 1, n)
	f.Asm(f.pick("JNE", "BNE"), top)
}

// While runs body and takes step from n for as long as n is at least step.
func (f *Func) While(n Reg, step int, body func()) {
	f.If(n, AtLeast, step, func() {
		top := f.Label()
		f.Place(top)
		f.Scope(body)
		f.Sub(n, step)
		f.JumpIf(n, AtLeast, step, top)
	})
}
