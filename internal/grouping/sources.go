package grouping

import (
	"bytes"
	"math"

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

// takenByValue reports whether a source has just one integer, integers with fewer combinations than it has rows,
// or so many rows that an array of them would miss the cache for more than its keys cost.
func takenByValue(leader int, leaders []int, keys []*vector.Vector) bool {
	const rowsPerKey = 1 << 18
	count, combinations := 0, 1.0
	for i := leader; i < len(keys); i++ {
		if key := keys[i]; leaders[i] == leader {
			count, combinations = count+1, combinations*(float64(key.Bounds.Max)-float64(key.Bounds.Min)+1)
			if !key.Layout.IsInt() || !key.Bounds.Known {
				combinations = math.Inf(1)
			}
		}
	}
	rows := keys[leader].Stored
	return count == 1 && keys[leader].Layout.IsInt() || combinations <= float64(rows) || rows > count*rowsPerKey
}
