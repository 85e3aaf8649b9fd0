package main

import "github.com/mmcloughlin/avo/operand"

// snappy decodes runs from dst[out] and src[in] on, while both are before their ends. It returns them at the
// first run that is damaged or rare. tags is the four rows of snappyTags.
func snappyKernels(x isa) {
	if x != avx2 {
		return
	}
	const mask, high, length, least = 0, 1024, 2048, 3072
	x.function("snappy", "(dst, src ptr, tags *uint32, out, in, outEnd, inEnd int) (newOut, newIn int)")
	dst, tags, to, at, toEnd, atEnd := arg("dst"), arg("tags"), arg("out"), arg("in"), arg("outEnd"), arg("inEnd")
	src := arg("src")
	c.ADDQ(dst, to)
	c.ADDQ(dst, toEnd)
	c.ADDQ(src, at)
	c.ADDQ(src, atEnd)
	tag, offset, from, literal, kind, next, v := c.GP64(), c.GP64(), c.GP64(), c.GP64(), c.GP64(), c.GP64(), x.vec().AsX()
	row := func(name int) mem { return mem{Base: tags, Index: tag, Scale: 4, Disp: name} }

	c.Label("reload")
	c.MOVBLZX(mem{Base: at}, tag.As32())
	c.Label("run")
	c.CMPQ(to, toEnd)
	c.JAE(label("done"))
	c.CMPQ(at, atEnd)
	c.JAE(label("done"))
	c.MOVWLZX(mem{Base: at, Disp: 1}, offset.As32())
	c.ANDL(row(mask), offset.As32())
	c.ORL(row(high), offset.As32())
	c.MOVQ(to, from)
	c.SUBQ(offset, from)
	c.CMPQ(from, dst)
	c.JL(label("done"))
	c.CMPL(offset.As32(), row(least))
	c.JB(label("long"))

	// The next tag is loaded from both places where it may be, which keeps the choice out of the chain of loads.
	c.MOVL(tag.As32(), literal.As32())
	c.SHRL(u8(2), literal.As32())
	c.MOVL(row(length), offset.As32())
	c.MOVL(tag.As32(), kind.As32())
	c.ANDL(u8(3), kind.As32())
	c.MOVBLZX(mem{Base: at, Index: literal, Scale: 1, Disp: 2}, next.As32())
	c.MOVBLZX(mem{Base: at, Index: kind, Scale: 1, Disp: 1}, tag.As32())
	c.CMOVLEQ(next.As32(), tag.As32())
	c.LEAQ(mem{Base: at, Disp: 1}, at)
	c.CMOVQEQ(at, from)
	c.LEAQ(mem{Base: literal, Disp: 1}, literal)
	c.CMOVQEQ(literal, kind)
	c.ADDQ(kind, at)
	c.VMOVDQU(mem{Base: from}, v)
	c.VMOVDQU(v, mem{Base: to})
	c.ADDQ(offset, to)
	c.JMP(label("run"))

	// A run of up to 64 bytes goes in steps: of 16 bytes, or of its offset if that is less.
	c.Label("long")
	c.MOVL(row(length), literal.As32())
	c.TESTL(literal.As32(), literal.As32())
	c.JZ(label("done"))
	c.MOVL(operand.U32(16), next.As32())
	c.ANDL(u8(3), tag.As32())
	c.JNZ(label("copy"))
	c.LEAQ(mem{Base: at, Disp: 1}, from)
	c.MOVL(literal.As32(), tag.As32())
	c.JMP(label("start"))
	c.Label("copy")
	c.TESTL(offset.As32(), offset.As32())
	c.JZ(label("done"))
	c.CMPL(offset.As32(), next.As32())
	c.CMOVLCS(offset.As32(), next.As32())
	c.Label("start")
	c.LEAQ(mem{Base: at, Index: tag, Scale: 1, Disp: 1}, at)
	c.ADDQ(to, literal)
	c.VMOVDQU(mem{Base: from}, v)
	c.CMPL(next.As32(), u8(16))
	c.JE(label("stride"))
	c.Label("pattern")
	for range 4 {
		c.VMOVDQU(v, mem{Base: to})
		c.ADDQ(next, to)
	}
	c.CMPQ(to, literal)
	c.JB(label("pattern"))
	c.MOVQ(literal, to)
	c.JMP(label("reload"))
	c.Label("stride")
	for step := 0; step < 64; step += 16 {
		c.VMOVDQU(mem{Base: from, Disp: step}, v)
		c.VMOVDQU(v, mem{Base: to, Disp: step})
	}
	c.MOVQ(literal, to)
	c.JMP(label("reload"))

	c.Label("done")
	c.SUBQ(dst, to)
	c.SUBQ(arg("src"), at)
	c.Store(to, c.ReturnIndex(0))
	c.Store(at, c.ReturnIndex(1))
	c.RET()
}
