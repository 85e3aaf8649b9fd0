package asm

import "bytes"

// Index returns the position of the first needle in haystack, or -1, as bytes.Index does. Its kernel looks closer only
// at the positions where both the first and the last byte of the needle match.
func Index(haystack, needle []byte) int {
	if active == None || len(needle) < 2 || len(needle) > maxNeedle || len(haystack) < max(len(needle), minHaystack) {
		return bytes.Index(haystack, needle)
	}
	// This call is made for each row, so it is direct and not through the table.
	return indexKernel(ptr(&haystack[0]), ptr(&needle[0]), len(haystack), len(needle))
}

const (
	minHaystack = 16 // one load
	maxNeedle   = 32 // half a window
)
