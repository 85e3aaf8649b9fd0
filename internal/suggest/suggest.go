// Package suggest finds the known name nearest to a misspelled one.
package suggest

import (
	"fmt"
	"strings"
)

// Hint returns `; did you mean "x"?` for the nearest of the known names, or "" when there are none.
func Hint(name string, known []string) string {
	const longest = 128 // keeps the quadratic comparison cheap
	fold := func(s string) []rune { return []rune(strings.ToLower(s[:min(len(s), longest)])) }
	best, bestDistance := "", -1
	for _, candidate := range known {
		d := distance(fold(name), fold(candidate))
		if bestDistance < 0 || d < bestDistance || d == bestDistance && candidate < best {
			best, bestDistance = candidate, d
		}
	}
	if bestDistance < 0 {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}

// distance counts the insertions, deletions, changes and swaps of neighbours that turn a into b.
func distance(a, b []rune) int {
	older, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, previous, row = previous, row, older
		row[0] = i + 1
		for j := range b {
			change := previous[j]
			if a[i] != b[j] {
				change++
			}
			row[j+1] = min(change, previous[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
