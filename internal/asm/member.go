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
	kernel := simd.maskBitmap[sizeClass[T]()]
	n := whole(len(keys), maskBlock, kernel != nil && fitsLanes[T](base, size))
	if n > 0 {
		kernel(addr(mask), addr(bitmap), addr(keys), n, size, base)
	}
	fillMask(mask, n, len(keys), func(i int) bool {
		k := uint64(int64(keys[i]) - base)
		return k < size && bitmap[k/64]>>(k%64)&1 != 0
	})
}

// fitsLanes reports whether kernels can hold offsets from base in 32-bit lanes. Narrow keys are also subtracted there,
// so their range must lie within int32, or a key outside it could wrap into it.
func fitsLanes[T Int](base int64, size uint64) bool {
	return size <= math.MaxInt32 && (sizeOf[T]() == 8 || base >= math.MinInt32 && base <= math.MaxInt32-int64(size))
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
			set |= bit(answer != 0) << ((31 - i) & 63)
		}
		simd.maskLookupBits(addr(mask), addr(codes), n, last, set)
	case simd.maskLookup != nil:
		simd.maskLookup(addr(mask), addr(table), addr(codes), n, last)
	default:
		n = 0
	}
	fillMask(mask, n, len(codes), func(i int) bool { return table[min(uint64(codes[i]), last)] != 0 })
}

// BloomBits returns the bits that a hash sets in its word of a Bloom filter: up to two in each half, chosen by bytes 1
// to 4 of the hash. The word's index is the high 64 bits of hash*len(filter).
func BloomBits(hash uint64) uint64 {
	return 1<<(hash>>8&31) | 1<<32<<(hash>>16&31) | 1<<(hash>>24&31) | 1<<32<<(hash>>32&31)
}

// MaskBloom marks the rows whose BloomBits are all set in their word of the filter, and none if the filter is empty.
func MaskBloom(mask []uint64, hashes []uint64, filter []uint64) {
	mask = maskFor(mask, len(hashes))
	if len(filter) == 0 {
		clear(mask)
		return
	}
	size := uint64(len(filter))
	n := whole(len(hashes)-lookahead, maskBlock, simd.maskBloomFar != nil && 8*size > farBytes)
	if n > 0 {
		simd.maskBloomFar(addr(mask), addr(filter), addr(hashes), n, size)
	}
	if rest := whole(len(hashes)-n, maskBlock, simd.maskBloom != nil); rest > 0 {
		simd.maskBloom(addr(mask[n/64:]), addr(filter), addr(hashes[n:]), rest, size)
		n += rest
	}
	fillMask(mask, n, len(hashes), func(i int) bool {
		return BloomBits(hashes[i])&^filter[scale(hashes[i], len(filter))] == 0
	})
}
