package main

import "math/bits"

const (
	prime1 uint64 = 0x9E3779B185EBCA87
	prime2 uint64 = 0xC2B2AE3D27D4EB4F
	prime3 uint64 = 0x165667B19E3779F9
	prime4 uint64 = 0x85EBCA77C2B2AE63
	prime5 uint64 = 0x27D4EB2F165667C5
)

// A step is one operation of a hash function on the i-th of the vectors in flight.
type step func(i int, v vec) vec

// A hash is one long chain of dependent instructions, so several vectors go through each step together.
const inFlight = 4

func hashKernels(x isa) {
	x.kernel("hash64", "(dst, keys ptr, n int, seed uint64)")
	start := x.apply(c.VPADDQ, x.constant(8, prime5+8), x.broadcast(8, arg("seed")))
	x.hashLoop(column("dst", 8), x.xxh64(func(int) vec { return start }))

	x.kernel("hash64Chain", "(dst, keys ptr, n int)")
	dst, offset := column("dst", 8), x.load(x.constant(8, prime5+8))
	x.hashLoop(dst, x.xxh64(func(i int) vec { return x.apply(c.VPADDQ, dst.at(i*x.bytes/8), offset) }))

	x.kernel("mix", "(dst, keys ptr, n int, seed uint64)")
	seed := x.broadcast(8, arg("seed"))
	x.hashLoop(column("dst", 8), []step{
		func(_ int, v vec) vec { return x.xor(seed, v) }, x.times(prime1), x.xorShift(32), x.times(prime2),
	})

	x.kernel("partition", "(dst, hashes ptr, n int, parts uint64)")
	hashes, parts := column("hashes", 8), x.broadcast(8, arg("parts"))
	product := func(row int) vec { return x.apply(c.VPMULUDQ, parts, x.swapHalves(hashes.at(row))) }
	x.mapRows(column("dst", 4), func(row int) vec {
		return x.halves(product(row), product(row+x.bytes/8), true)
	}, hashes)
}

func (x isa) hashLoop(dst cursor, steps []step) {
	keys, lanes := column("keys", 8), x.bytes/8
	loop("loop", inFlight*lanes, func() {
		var vectors [inFlight]vec
		for i := range vectors {
			vectors[i] = x.load(keys.at(i * lanes))
		}
		for _, s := range steps {
			for i, v := range vectors {
				vectors[i] = s(i, v)
			}
		}
		for i, v := range vectors {
			x.move(v, dst.at(i*lanes))
		}
	}, dst, keys)
	finish()
}

// xxh64 is XXH64 of eight bytes, given the state after the seed and the length.
func (x isa) xxh64(start func(i int) vec) []step {
	return []step{
		x.times(prime2), x.rotate(31), x.times(prime1),
		func(i int, v vec) vec { return x.xor(start(i), v) },
		x.rotate(27), x.times(prime1),
		func(_ int, v vec) vec { return x.apply(c.VPADDQ, x.constant(8, prime4), v) },
		x.xorShift(33), x.times(prime2), x.xorShift(29), x.times(prime3), x.xorShift(32),
	}
}

func (x isa) swapHalves(v op) vec { return x.apply(c.VPSHUFD, u8(0xB1), v) }

func (x isa) times(k uint64) step {
	return func(_ int, v vec) vec {
		if x == avx512 {
			return x.apply(c.VPMULLQ, x.constant(8, k), v)
		}
		return mul64(v, x.constant(8, k), x.constant(8, bits.RotateLeft64(k, 32)))
	}
}

// mul64 is the 64-bit multiplication that AVX2 lacks. swapped is b with the halves of each lane exchanged, so that one
// 32-bit multiplication makes both cross products.
func mul64(a vec, b, swapped op) vec {
	x := avx2
	cross := x.apply(c.VPMULLD, swapped, a)
	low := x.apply(c.VPMULUDQ, b, a)
	cross = x.apply(c.VPADDD, x.swapHalves(cross), cross)
	return x.apply(c.VPADDD, x.and(x.constant(4, 0, 0xFFFFFFFF), cross), low)
}

func (x isa) rotate(by u8) step {
	return func(_ int, v vec) vec {
		if x == avx512 {
			return x.apply(c.VPROLQ, by, v)
		}
		return x.or(x.apply(c.VPSLLQ, by, v), x.apply(c.VPSRLQ, 64-by, v))
	}
}

func (x isa) xorShift(by u8) step {
	return func(_ int, v vec) vec { return x.xor(x.apply(c.VPSRLQ, by, v), v) }
}
