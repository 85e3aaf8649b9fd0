package asm

import "unsafe"

// Convert sets dst[i] to D(src[i]): it sign-extends, copies or truncates.
func Convert[D, S Int](dst []D, src []S) {
	dst = first(dst, len(src))
	if sizeOf[D]() == sizeOf[S]() {
		copy(dst, unsafe.Slice((*D)(ptr(unsafe.SliceData(src))), len(src)))
		return
	}
	for i := unary(simd.convert[sizeClass[D]()][sizeClass[S]()], dst, src); i < len(src); i++ {
		dst[i] = D(src[i])
	}
}

// WidenCodes sets dst[i] to uint32(src[i]).
func WidenCodes[S uint8 | uint16](dst []uint32, src []S) {
	dst = first(dst, len(src))
	for i := unary(simd.widenCodes[sizeClass[S]()], dst, src); i < len(src); i++ {
		dst[i] = uint32(src[i])
	}
}

// unary runs a kernel of one input and returns the number of rows done.
func unary[D, S any](kernel func(dst, a ptr, n int), dst []D, a []S) int {
	n := whole(len(a), block, kernel != nil)
	if n > 0 {
		kernel(addr(dst), addr(a), n)
	}
	return n
}

// Fill sets all of dst to v.
func Fill(dst []uint32, v uint32) { ramp(dst, v, 0) }

// Iota sets dst[i] to start+i.
func Iota(dst []uint32, start uint32) { ramp(dst, start, 1) }

// ramp sets dst[i] to start+i*step. Its kernel takes any length from rampMin up, as runs are often short.
func ramp(dst []uint32, start, step uint32) {
	if simd.ramp != nil && len(dst) >= rampMin {
		simd.ramp(addr(dst), len(dst), uint64(start), uint64(step))
		return
	}
	for i := range dst {
		dst[i] = start
		start += step
	}
}

const rampMin = 8
