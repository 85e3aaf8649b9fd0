package asm

// All arithmetic here wraps, so callers prove that nothing overflows. dst may be one of the inputs.

// Add sets dst[i] to a[i] + b[i], wrapping.
func Add[T Int](dst, a, b []T) {
	for i := pairwise(simd.add[sizeClass[T]()], dst, a, b); i < len(a); i++ {
		dst[i] = a[i] + b[i]
	}
}

// Sub sets dst[i] to a[i] - b[i], wrapping.
func Sub[T Int](dst, a, b []T) {
	for i := pairwise(simd.sub[sizeClass[T]()], dst, a, b); i < len(a); i++ {
		dst[i] = a[i] - b[i]
	}
}

// Mul sets dst[i] to a[i] * b[i], wrapping.
func Mul[T Int](dst, a, b []T) {
	for i := pairwise(simd.mul[sizeClass[T]()], dst, a, b); i < len(a); i++ {
		dst[i] = a[i] * b[i]
	}
}

// MulWiden sets dst[i] to the exact product of a[i] and b[i].
func MulWiden(dst []int64, a, b []int32) {
	for i := pairwise(simd.mulWiden, dst, a, b); i < len(a); i++ {
		dst[i] = int64(a[i]) * int64(b[i])
	}
}

// pairwise runs a kernel of two inputs and returns the number of rows done.
func pairwise[D, S Int](kernel func(dst, a, b ptr, n int), dst []D, a, b []S) int {
	dst, b = first(dst, len(a)), first(b, len(a))
	n := whole(len(a), block, kernel != nil)
	if n > 0 {
		kernel(addr(dst), addr(a), addr(b), n)
	}
	return n
}

// Abs sets dst[i] to the absolute value of a[i]. The least value of T stays as it is.
func Abs[T Int](dst, a []T) {
	dst = first(dst, len(a))
	for i := unary(simd.abs[sizeClass[T]()], dst, a); i < len(a); i++ {
		dst[i] = max(a[i], -a[i])
	}
}

// MulAdd sets dst[i] to a[i]*m + c, wrapping. It spends no multiplication on an m of 1 or -1.
func MulAdd[T Int](dst, a []T, m, c T) {
	dst = first(dst, len(a))
	class := sizeClass[T]()
	n := whole(len(a), block, true)
	switch {
	case n == 0:
	case m == 1 && simd.addConst[class] != nil:
		simd.addConst[class](addr(dst), addr(a), n, int64(c))
	case m == -1 && simd.subFromConst[class] != nil:
		simd.subFromConst[class](addr(dst), addr(a), n, int64(c))
	case simd.mulAdd[class] != nil:
		simd.mulAdd[class](addr(dst), addr(a), n, int64(m), int64(c))
	default:
		n = 0
	}
	for i := n; i < len(a); i++ {
		dst[i] = a[i]*m + c
	}
}

// MinMax returns the least and the greatest value of v, which must not be empty.
func MinMax[T Int](v []T) (lo, hi T) {
	lo, hi = v[0], v[0]
	kernel := simd.minMax[sizeClass[T]()]
	n := whole(len(v), block, kernel != nil)
	if n > 0 {
		least, greatest := kernel(addr(v), n)
		lo, hi = T(least), T(greatest)
	}
	for _, x := range v[n:] {
		lo, hi = min(lo, x), max(hi, x)
	}
	return lo, hi
}

// Sum adds up v in 64 bits, wrapping.
func Sum[T Int](v []T) (sum int64) {
	kernel := simd.sum[sizeClass[T]()]
	n := whole(len(v), block, kernel != nil)
	if n > 0 {
		sum = kernel(addr(v), n)
	}
	for _, x := range v[n:] {
		sum += int64(x)
	}
	return sum
}
