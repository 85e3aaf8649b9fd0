package asm

import "math"

// MaskBitmap marks the rows whose key is in a set of nearby integers: with k = uint64(int64(keys[i])-base), those
// for which k < 64*len(bitmap) and bit k of the bitmap is set.
func MaskBitmap[T Int](mask []uint64, keys []T, base int64, bitmap []uint64) {
	mask = maskFor(mask, len(keys))
	if len(bitmap) == 0 {
		clear(mask)
		return
	}
	size := 64 * uint64(len(bitmap))
	class := sizeClass[T]()
	kernel := simd.maskBitmap[class]
	if class < len(simd.maskBitmap32) && simd.maskBitmap32[class] != nil && fitsInt32(base, size) {
		kernel = simd.maskBitmap32[class]
	}
	n := whole(len(keys), maskBlock, kernel != nil)
	if n > 0 {
		kernel(addr(mask), addr(bitmap), addr(keys), n, size, base)
	}
	fillMask(mask, n, len(keys), func(i int) bool {
		k := uint64(int64(keys[i]) - base)
		return k < size && bitmap[k/64]>>(k%64)&1 != 0
	})
}

// fitsInt32 reports whether base..base+size lies within int32, so that a key outside it cannot wrap into it when
// base is subtracted in 32-bit lanes.
func fitsInt32(base int64, size uint64) bool {
	return base >= math.MinInt32 && size <= math.MaxInt32 && base <= math.MaxInt32-int64(size)
}

// MaskLookup marks the rows with table[min(codes[i], len(table)-1)] != 0, and none if the table is empty. The table is
// typically a predicate's answer for each entry of a dictionary. Up to 32 entries are held in a register.
func MaskLookup(mask []uint64, codes []uint32, table []uint8) {
	mask = maskFor(mask, len(codes))
	if len(table) == 0 {
		clear(mask)
		return
	}
	last := min(uint64(len(table)-1), math.MaxUint32)
	n := whole(len(codes), maskBlock, true)
	switch {
	case n == 0:
	case last < 32 && simd.maskLookupBits != nil:
		var set uint64
		for i, answer := range table {
			set |= bit(answer != 0) << (i & 63)
		}
		simd.maskLookupBits(addr(mask), addr(codes), n, last, set)
	case simd.maskLookup != nil:
		simd.maskLookup(addr(mask), addr(table), addr(codes), n, last)
	default:
		n = 0
	}
	fillMask(mask, n, len(codes), func(i int) bool { return table[min(uint64(codes[i]), last)] != 0 })
}

// BloomBits returns the bits, at most four, that a hash sets in its word of a Bloom filter. They come from the low 24
// bits of the hash; the word's index is the high 64 bits of hash*len(filter).
func BloomBits(hash uint64) uint64 {
	return 1<<(hash&63) | 1<<(hash>>6&63) | 1<<(hash>>12&63) | 1<<(hash>>18&63)
}

// MaskBloom marks the rows whose BloomBits are all set in their word of the filter, and none if the filter is empty.
func MaskBloom(mask []uint64, hashes []uint64, filter []uint64) {
	mask = maskFor(mask, len(hashes))
	if len(filter) == 0 {
		clear(mask)
		return
	}
	n := 0
	if size := uint64(len(filter)); size <= math.MaxUint32 {
		if n = whole(len(hashes)-lookahead, maskBlock, simd.maskBloomFar != nil && 8*size > farBytes); n > 0 {
			simd.maskBloomFar(addr(mask), addr(filter), addr(hashes), n, size)
		}
		if rest := whole(len(hashes)-n, maskBlock, simd.maskBloom != nil); rest > 0 {
			simd.maskBloom(addr(mask[n/64:]), addr(filter), addr(hashes[n:]), rest, size)
			n += rest
		}
	}
	fillMask(mask, n, len(hashes), func(i int) bool {
		return BloomBits(hashes[i])&^filter[scale(hashes[i], len(filter))] == 0
	})
}
