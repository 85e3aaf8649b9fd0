package memory

import "slices"

// Resize returns scratch on Go's heap with length n. Its contents are arbitrary.
func Resize[T any](scratch []T, n int) []T { return slices.Grow(scratch[:0], n)[:n] }
