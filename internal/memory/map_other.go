//go:build !linux

package memory

const segmentSize = 64 << 20

// Without huge pages to ask for, Go's heap serves as well as a mapping.
func mapSegment(size int) ([]byte, error) { return make([]byte, size), nil }

func unmapSegment([]byte) {}
