package main

import (
	"encoding/binary"
	"fmt"
	"math/bits"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These match the constants of package asm.
const (
	block     = 32
	maskBlock = 64
	lookahead = 32
)

type (
	op    = operand.Op
	mem   = operand.Mem
	gp    = reg.GPVirtual
	vec   = reg.VecVirtual
	instr = func(...op)
	u8    = operand.U8
	label = operand.LabelRef
)

// isa is an instruction set. Its methods hide the differences that do not matter to a kernel.
type isa struct {
	name  string
	bytes int // of a vector
}

var (
	avx2   = isa{"AVX2", 32}
	avx512 = isa{"AVX512", 64}

	intSizes = []int{1, 2, 4, 8}
)

func class(size int) int { return bits.TrailingZeros(uint(size)) }

// bySize picks among the forms of an instruction for lanes of 1, 2, 4 and 8 bytes.
func bySize[F any](size int, forms ...F) F { return forms[class(size)] }

func add(size int) instr { return bySize(size, c.VPADDB, c.VPADDW, c.VPADDD, c.VPADDQ) }
func sub(size int) instr { return bySize(size, c.VPSUBB, c.VPSUBW, c.VPSUBD, c.VPSUBQ) }

// signExtend returns the instruction that widens lanes.
func signExtend(to, from int) instr {
	return map[[2]int]instr{
		{2, 1}: c.VPMOVSXBW, {4, 1}: c.VPMOVSXBD, {8, 1}: c.VPMOVSXBQ,
		{4, 2}: c.VPMOVSXWD, {8, 2}: c.VPMOVSXWQ, {8, 4}: c.VPMOVSXDQ,
	}[[2]int{to, from}]
}

func (x isa) vec() vec {
	if x == avx512 {
		return c.ZMM()
	}
	return c.YMM()
}

// apply emits an instruction into a new vector.
func (x isa) apply(f instr, sources ...op) vec {
	v := x.vec()
	f(append(sources, v)...)
	return v
}

// either returns the form of an instruction that this set has.
func (x isa) either(vex func(a, b, dst op), evex instr) instr {
	if x == avx512 {
		return evex
	}
	return twoSources(vex)
}

// twoSources adapts an instruction that has no optional operands.
func twoSources(f func(a, b, dst op)) instr { return func(ops ...op) { f(ops[0], ops[1], ops[2]) } }

func (x isa) and(a, b op) vec    { return x.apply(x.either(c.VPAND, c.VPANDQ), a, b) }
func (x isa) andNot(a, b op) vec { return x.apply(x.either(c.VPANDN, c.VPANDNQ), a, b) } // a &^ b
func (x isa) or(a, b op) vec     { return x.apply(x.either(c.VPOR, c.VPORQ), a, b) }
func (x isa) xor(a, b op) vec    { return x.apply(x.either(c.VPXOR, c.VPXORQ), a, b) }

func (x isa) move(from, to op) {
	if x == avx512 {
		c.VMOVDQU64(from, to)
	} else {
		c.VMOVDQU(from, to)
	}
}

func (x isa) load(from op) vec {
	v := x.vec()
	x.move(from, v)
	return v
}

func (x isa) zero() vec {
	v := x.vec()
	x.either(c.VPXOR, c.VPXORQ)(v, v, v)
	return v
}

// broadcast fills a vector with the low size bytes of r.
func (x isa) broadcast(size int, r gp) vec {
	v := x.vec()
	c.VMOVQ(r, v.AsX())
	bySize(size, c.VPBROADCASTB, c.VPBROADCASTW, c.VPBROADCASTD, c.VPBROADCASTQ)(v.AsX(), v)
	return v
}

// constants are those of the current file, by content.
var constants map[string]mem

// constant returns a vector in memory whose lanes of size bytes repeat the values.
func (x isa) constant(size int, values ...uint64) mem {
	var data []byte
	for i := range x.bytes / size {
		data = append(data, binary.LittleEndian.AppendUint64(nil, values[i%len(values)])[:size]...)
	}
	return readOnly(data)
}

// readOnly returns whole words of data in memory.
func readOnly(data []byte) mem {
	m, ok := constants[string(data)]
	if !ok {
		m = c.StaticGlobal(fmt.Sprintf("constant%d", len(constants)))
		c.DataAttributes(attr.RODATA | attr.NOPTR)
		for at := 0; at < len(data); at += 8 {
			c.AddDatum(at, operand.U64(binary.LittleEndian.Uint64(data[at:])))
		}
		constants[string(data)] = m
	}
	return m
}

// laneNumbers is 0, 1, 2 and so on in 32-bit lanes.
func (x isa) laneNumbers() mem {
	return x.constant(4, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
}

// halves joins the low (or, with high, the high) halves of the 64-bit lanes of a and then b.
func (x isa) halves(a, b vec, high bool) vec {
	if x == avx512 {
		var order []uint64
		for lane := range uint64(16) {
			order = append(order, 2*lane)
			if high {
				order[lane]++
			}
		}
		v := x.load(x.constant(4, order...))
		c.VPERMI2D(b, a, v)
		return v
	}
	pick := u8(0x88)
	if high {
		pick = 0xDD
	}
	return x.inOrder(x.apply(c.VSHUFPS, pick, b, a))
}

// inOrder undoes the interleaving that AVX2 leaves when it packs two vectors 128 bits at a time.
func (x isa) inOrder(v vec) vec { return x.apply(c.VPERMQ, u8(0xD8), v) }

func arg(name string) gp {
	r := c.GP64()
	c.Load(c.Param(name), r)
	return r
}

func zeroed() gp {
	r := c.GP64()
	c.XORL(r.As32(), r.As32())
	return r
}

func copyOf(from op) gp {
	r := c.GP64()
	c.MOVQ(from, r)
	return r
}

func addressOf(m mem) gp {
	r := c.GP64()
	c.LEAQ(m, r)
	return r
}

func element(base, index reg.Register, size int) mem {
	return mem{Base: base, Index: index, Scale: uint8(size)}
}

// cursor walks an array argument. Plain offsets from a moving pointer decode to fewer operations than indexes do.
type cursor struct {
	base     gp
	rowWidth int // in bits
}

func column(name string, size int) cursor { return cursor{arg(name), 8 * size} }
func maskColumn(name string) cursor       { return cursor{arg(name), 1} }

func (p cursor) at(row int) mem { return mem{Base: p.base, Disp: row * p.rowWidth / 8} }

// loop repeats body over the n rows of the kernel, a positive multiple of step, and moves the cursors along.
func loop(name string, step int, body func(), cursors ...cursor) {
	n := arg("n")
	c.Label(name)
	body()
	for _, p := range cursors {
		c.ADDQ(operand.I32(step*p.rowWidth/8), p.base)
	}
	c.SUBQ(operand.I32(step), n)
	c.JG(label(name))
}

// mapRows stores what f makes of each vector's worth of rows, and ends the kernel.
func (x isa) mapRows(dst cursor, f func(row int) vec, inputs ...cursor) {
	lanes := 8 * x.bytes / dst.rowWidth
	step := min(block, 4*lanes)
	loop("loop", step, func() {
		for row := 0; row < step; row += lanes {
			x.move(f(row), dst.at(row))
		}
	}, append(inputs, dst)...)
	finish()
}

func finish(results ...gp) {
	for i, r := range results {
		c.Store(r, c.ReturnIndex(i))
	}
	c.VZEROUPPER()
	c.RET()
}
