package grouping

import (
	"bytes"

	"github.com/braid/braid/internal/memory"
	"github.com/braid/braid/internal/vector"
)

// Keys that a join took from its build side all select the same rows of it. Such keys have one source, and the
// row's number stands for them all. The first of them leads the others.

// uncoded is in place of a leader for a key that is better taken by its values.
const uncoded = -1

// mostLed bounds the search for a leader.
const mostLed = 64

func isCoded(v *vector.Vector) bool { return v.Dictionary != 0 && v.Sel != nil }

// findLeaders returns the leader of each key.
func findLeaders(leaders []int, keys []*vector.Vector) []int {
	leaders = memory.Resize(leaders, len(keys))
	for i, key := range keys {
		if leaders[i] = i; !isCoded(key) {
			leaders[i] = uncoded
		}
		for j := 0; j < min(i, mostLed) && leaders[i] == i; j++ {
			if leaders[j] == j && keys[j].Stored == key.Stored && bytes.Equal(vector.AsBytes(keys[j].Sel), vector.AsBytes(key.Sel)) {
				leaders[i] = j
			}
		}
	}
	for i := range keys {
		if leaders[i] != i || !takenByValue(i, leaders, keys) {
			continue
		}
		for j := i; j < len(keys); j++ {
			if leaders[j] == i {
				leaders[j] = uncoded
			}
		}
	}
	return leaders
}

// takenByValue reports whether a source has just one integer, or integers with fewer combinations than it has rows.
func takenByValue(leader int, leaders []int, keys []*vector.Vector) bool {
	count, combinations := 0, 1.0
	for i := leader; i < len(keys); i++ {
		if key := keys[i]; leaders[i] == leader {
			if !key.Layout.IsInt() || !key.Bounds.Known {
				return false
			}
			count, combinations = count+1, combinations*(float64(key.Bounds.Max)-float64(key.Bounds.Min)+1)
		}
	}
	return count == 1 || combinations <= float64(keys[leader].Stored)
}
