package asm

import "bytes"

// Index returns the position of the first needle in haystack, or -1, as bytes.Index does. Its kernel looks closer only
// at the positions where both the first and the last byte of the needle match.
func Index(haystack, needle []byte) int {
	if simd.index == nil || len(needle) < 2 || len(needle) > maxNeedle || len(haystack) < max(len(needle), minHaystack) {
		return bytes.Index(haystack, needle)
	}
	return simd.index(addr(haystack), addr(needle), len(haystack), len(needle))
}

const (
	minHaystack = 16 // one load
	maxNeedle   = 32 // half a window
)
