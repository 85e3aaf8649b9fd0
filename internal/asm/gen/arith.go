package main

const pairSignature = "(dst, a, b ptr, n int)"

func arithKernels(x isa) {
	for _, size := range intSizes {
		if block*size < x.bytes {
			continue
		}
		x.pairwise("add", size, func(a vec, b mem) vec { return x.apply(add(size), b, a) })
		x.pairwise("sub", size, func(a vec, b mem) vec { return x.apply(sub(size), b, a) })
		x.pairwise("mul", size, func(a vec, b mem) vec { return x.multiply(size, a, b) })

		x.kernel("abs", unarySignature, size)
		x.unary(size, func(a mem) vec { return x.abs(size, a) })

		x.kernel("addConst", "(dst, a ptr, n int, c int64)", size)
		term := x.broadcast(size, arg("c"))
		x.unary(size, func(a mem) vec { return x.apply(add(size), a, term) })

		x.kernel("subFromConst", "(dst, a ptr, n int, c int64)", size)
		term = x.broadcast(size, arg("c"))
		x.unary(size, func(a mem) vec { return x.apply(sub(size), a, term) })

		x.kernel("mulAdd", "(dst, a ptr, n int, m, c int64)", size)
		factor, term := x.broadcast(size, arg("m")), x.broadcast(size, arg("c"))
		x.unary(size, func(a mem) vec { return x.apply(add(size), term, x.multiply(size, factor, a)) })

		x.sum(size)
		x.minMax(size)
	}

	x.kernel("mulWiden", pairSignature)
	a, b := column("a", 4), column("b", 4)
	x.mapRows(column("dst", 8), func(row int) vec {
		return x.apply(c.VPMULDQ, x.apply(c.VPMOVZXDQ, a.at(row)), x.apply(c.VPMOVZXDQ, b.at(row)))
	}, a, b)
}

func (x isa) pairwise(field string, size int, f func(a vec, b mem) vec) {
	x.kernel(field, pairSignature, size)
	a, b := column("a", size), column("b", size)
	x.mapRows(column("dst", size), func(row int) vec { return f(x.load(a.at(row)), b.at(row)) }, a, b)
}

func (x isa) unary(size int, f func(a mem) vec) {
	a := column("a", size)
	x.mapRows(column("dst", size), func(row int) vec { return f(a.at(row)) }, a)
}

func (x isa) multiply(size int, a vec, b mem) vec {
	switch {
	case size == 1: // as the even and the odd bytes of 16-bit lanes
		even := x.constant(2, 0x00FF)
		odd := x.apply(c.VPMULLW, x.apply(c.VPSRLW, u8(8), a), x.and(x.constant(2, 0xFF00), x.load(b)))
		return x.or(odd, x.and(even, x.apply(c.VPMULLW, b, a)))
	case size == 8 && x == avx2:
		return mul64(a, b, x.swapHalves(b))
	}
	return x.apply(bySize(size, nil, c.VPMULLW, c.VPMULLD, c.VPMULLQ), b, a)
}

func (x isa) abs(size int, a mem) vec {
	if size < 8 || x == avx512 {
		return x.apply(bySize(size, c.VPABSB, c.VPABSW, c.VPABSD, c.VPABSQ), a)
	}
	v := x.load(a)
	c.VBLENDVPD(v, x.apply(c.VPSUBQ, v, x.zero()), v, v)
	return v
}

// sum adds narrow lanes into 64-bit ones without a shuffle: with the sign bit flipped they are unsigned, and the bias
// that this adds is taken off at the end.
func (x isa) sum(size int) {
	x.kernel("sum", "(a ptr, n int) int64", size)
	a, lanes := column("a", size), x.bytes/size
	totals := []vec{x.zero(), x.zero()}
	biasShift, zero := 0, x.zero()
	loop("loop", block, func() {
		for row := 0; row < block; row += lanes {
			v := x.load(a.at(row))
			switch size {
			case 1:
				v, biasShift = x.apply(twoSources(c.VPSADBW), zero, x.xor(x.constant(1, 0x80), v)), 7
			case 2:
				v, biasShift = x.addHalves(x.apply(c.VPMADDWD, x.constant(2, 1), v)), 30
			case 4:
				v, biasShift = x.addHalves(v), 31
			}
			total := totals[row/lanes%2]
			c.VPADDQ(v, total, total)
		}
	}, a)
	sum := x.reduce(8, x.apply(c.VPADDQ, totals[0], totals[1]), func(v, into vec) { c.VPADDQ(v, into, into) })
	if size < 8 {
		bias := arg("n")
		c.SHLQ(u8(biasShift), bias)
		c.SUBQ(bias, sum)
	}
	finish(sum)
}

// addHalves adds the two signed halves of each 64-bit lane, each raised by 2^31.
func (x isa) addHalves(v vec) vec {
	v = x.xor(x.constant(4, 1<<31), v)
	return x.apply(c.VPADDQ, x.apply(c.VPSRLQ, u8(32), v), x.and(x.constant(8, 1<<32-1), v))
}

// reduce folds all lanes of v into the first and returns the low 64 bits.
func (x isa) reduce(size int, v vec, fold func(v, into vec)) gp {
	if x == avx512 {
		fold(x.apply(c.VSHUFI64X2, u8(0x4E), v, v), v)
	}
	fold(x.apply(c.VPERMQ, u8(0x4E), v), v)
	for bytes := 8; bytes >= size; bytes /= 2 {
		fold(x.apply(twoSources(c.VPSRLDQ), u8(bytes), v), v)
	}
	r := c.GP64()
	c.VMOVQ(v.AsX(), r)
	return r
}

// minMax leaves junk above the low size bytes of its results.
func (x isa) minMax(size int) {
	x.kernel("minMax", "(a ptr, n int) (lo, hi int64)", size)
	least := func(v, into vec) { bySize(size, c.VPMINSB, c.VPMINSW, c.VPMINSD, c.VPMINSQ)(v, into, into) }
	greatest := func(v, into vec) { bySize(size, c.VPMAXSB, c.VPMAXSW, c.VPMAXSD, c.VPMAXSQ)(v, into, into) }
	if size == 8 && x == avx2 {
		least = func(v, into vec) { c.VBLENDVPD(x.apply(c.VPCMPGTQ, v, into), v, into, into) }
		greatest = func(v, into vec) { c.VBLENDVPD(x.apply(c.VPCMPGTQ, into, v), v, into, into) }
	}
	a, lanes := column("a", size), x.bytes/size
	var lo, hi []vec
	for range min(4, block/lanes) {
		lo, hi = append(lo, x.load(a.at(0))), append(hi, x.load(a.at(0)))
	}
	loop("loop", len(lo)*lanes, func() {
		for i := range lo {
			v := x.load(a.at(i * lanes))
			least(v, lo[i])
			greatest(v, hi[i])
		}
	}, a)
	for i := 1; i < len(lo); i++ {
		least(lo[i], lo[0])
		greatest(hi[i], hi[0])
	}
	finish(x.reduce(size, lo[0], least), x.reduce(size, hi[0], greatest))
}
