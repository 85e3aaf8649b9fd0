// Package sqltest owns the checking of answers: it runs SQL under a chosen configuration, holds results as text
// and compares them. Its tests run the files of testdata; the benchmark and the fuzzers use it too.
package sqltest

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Null is the cell of a NULL. It is not UTF-8, so no VARCHAR equals it.
const Null = "\xffNULL"

// Table is a result, with each cell as its cast to VARCHAR spells it.
type Table struct {
	Names, Types []string
	Rows         [][]string
}

// Line joins a row's cells with "|".
func Line(row []string) string { return strings.ReplaceAll(strings.Join(row, "|"), Null, "NULL") }

// String shows the first rows.
func (t *Table) String() string {
	const shown = 20
	var b strings.Builder
	for _, row := range t.Rows[:min(len(t.Rows), shown)] {
		b.WriteString("  " + Line(row) + "\n")
	}
	return b.String() + fmt.Sprintf("  (%d rows)", len(t.Rows))
}

// Diff describes the first difference between the rows of two tables, or returns "" if there is none.
// The columns that are floats in got compare with a tolerance.
func Diff(got, want *Table, ordered bool) string {
	if len(got.Rows) != len(want.Rows) {
		return fmt.Sprintf("got %d rows, want %d", len(got.Rows), len(want.Rows))
	}
	if !ordered {
		if extra := Unmatched(got, want); extra != nil {
			return fmt.Sprintf("the row %s is wrong, or comes too often", Line(extra))
		}
		return ""
	}
	tolerances := got.tolerances()
	for i, row := range got.Rows {
		if !tolerances.same(row, want.Rows[i]) {
			return fmt.Sprintf("row %d is %s, want %s", i+1, Line(row), Line(want.Rows[i]))
		}
	}
	return ""
}

// Unmatched pairs each row of part with its own row of whole, and returns one that finds none, or nil.
func Unmatched(part, whole *Table) []string {
	tolerances := part.tolerances()
	groups := tolerances.group(whole.Rows)
	for key, rows := range tolerances.group(part.Rows) {
		candidates := groups[key]
		for _, row := range rows {
			i := slices.IndexFunc(candidates, func(c []string) bool { return tolerances.same(row, c) })
			if i < 0 {
				return row
			}
			copy(candidates[1:], candidates[:i])
			candidates = candidates[1:]
		}
	}
	return nil
}

// tolerances holds each column's relative tolerance; zero asks for the same text.
type tolerances []float64

func (t *Table) tolerances() tolerances {
	ts := make(tolerances, len(t.Types))
	for i, name := range t.Types {
		ts[i] = map[string]float64{"FLOAT": 1e-5, "DOUBLE": 1e-9}[name]
	}
	return ts
}

func (ts tolerances) same(a, b []string) bool {
	if len(a) != len(b) {
		return false
	}
	for i := range a {
		if a[i] != b[i] && !near(a[i], b[i], ts[i]) {
			return false
		}
	}
	return true
}

// group collects the rows that agree in their exact columns. Sorting each group puts partners near each other.
func (ts tolerances) group(rows [][]string) map[string][][]string {
	groups := map[string][][]string{}
	var key []byte
	for _, row := range rows {
		key = key[:0]
		for i, cell := range row {
			if i >= len(ts) || ts[i] == 0 {
				key = append(append(key, cell...), 0xfe)
			}
		}
		groups[string(key)] = append(groups[string(key)], row)
	}
	if slices.ContainsFunc(ts, func(t float64) bool { return t > 0 }) {
		for _, group := range groups {
			slices.SortFunc(group, func(a, b []string) int { return slices.CompareFunc(a, b, compareNumbers) })
		}
	}
	return groups
}

func compareNumbers(a, b string) int {
	if a == b {
		return 0
	}
	return cmp.Compare(number(a), number(b))
}

func number(cell string) float64 {
	x, err := strconv.ParseFloat(cell, 64)
	if err != nil {
		return math.NaN()
	}
	return x
}

func near(a, b string, tolerance float64) bool {
	if tolerance == 0 {
		return false
	}
	if strings.TrimPrefix(a, "-") == "nan" {
		return strings.TrimPrefix(b, "-") == "nan"
	}
	x, y := number(a), number(b)
	if math.IsInf(x, 0) || math.IsInf(y, 0) {
		return x == y
	}
	return math.Abs(x-y) <= tolerance*max(1, math.Abs(x), math.Abs(y))
}
