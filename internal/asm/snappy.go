package asm

import "encoding/binary"

// DecodeSnappy fills dst from a Snappy block, and reports whether that is whole and of just that size.
//
// A column compresses into runs of a few bytes, literals and copies in no order that a CPU could predict. So the
// kernel treats both alike and without a branch: each moves 16 bytes from somewhere. Go makes no conditional
// move of an address, so the twin is slow; without FastSnappy, use a library.
func DecodeSnappy(dst, src []byte) bool {
	size, in := binary.Uvarint(src)
	if in <= 0 || size != uint64(len(dst)) {
		return false
	}
	out, fast := 0, FastSnappy() && len(dst) > snappyReach
	var ok bool
	for in < len(src) {
		if fast {
			out, in = snappyKernel(ptr(&dst[0]), ptr(&src[0]), &snappyTags[0][0], out, in, len(dst)-snappyReach, len(src)-snappyReach)
		}
		if out, in, ok = snappyRun(dst, src, out, in); !ok {
			return false
		}
	}
	return out == len(dst)
}

// FastSnappy reports whether DecodeSnappy has a kernel at the active level.
func FastSnappy() bool { return active == AVX2 || active == AVX512 }

// snappyReach is how far past the start of a run the kernel may read or write.
const snappyReach = 128

// The rows of snappyTags, which says what each tag byte means. An offset is the two bytes after the tag, masked, plus a high part.
const (
	snappyMask = iota
	snappyHigh
	snappyLength // 0 for a run that the kernel leaves to snappyRun
	snappyLeast  // the smallest offset with which one move is right
)

var snappyTags = func() (tags [4][256]uint32) {
	for b := range uint32(256) {
		length := b>>2 + 1
		switch b & 3 {
		case 1:
			tags[snappyMask][b], tags[snappyHigh][b], length = 0xff, b>>5<<8, b>>2&7+4
			tags[snappyLeast][b] = length
		case 2:
			tags[snappyMask][b], tags[snappyLeast][b] = 0xffff, length
		}
		if length > 16 || b&3 == 3 {
			tags[snappyLeast][b] = 1 << 16
		}
		if b&3 != 3 && (b&3 != 0 || length <= 60) {
			tags[snappyLength][b] = length
		}
	}
	return tags
}()

// snappyRun decodes one run of any kind.
func snappyRun(dst, src []byte, out, in int) (_, _ int, ok bool) {
	b := int(src[in])
	length, extra := b>>2+1, [...]int{max(b>>2-59, 0), 1, 2, 4}[b&3]
	if in++; extra > len(src)-in {
		return 0, 0, false
	}
	operand := 0
	for i, x := range src[in : in+extra] {
		operand |= int(x) << (8 * i)
	}
	in += extra
	switch {
	case b&3 == 0 && extra > 0:
		length = operand + 1
	case b&3 == 1:
		length, operand = b>>2&7+4, operand|b>>5<<8
	}
	if length > len(dst)-out {
		return 0, 0, false
	}
	if b&3 == 0 {
		if length > len(src)-in {
			return 0, 0, false
		}
		return out + copy(dst[out:], src[in:in+length]), in + length, true
	}
	if operand == 0 || operand > out {
		return 0, 0, false
	}
	// A copy that overlaps itself repeats a pattern, which doubles with each step.
	for start, end := out-operand, out+length; out < end; {
		out += copy(dst[out:end], dst[start:out])
	}
	return out, in, true
}
