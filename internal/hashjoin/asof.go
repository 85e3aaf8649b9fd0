package hashjoin

import (
	"cmp"
	"slices"
	"sort"

	"github.com/braid/braid/internal/vector"
	"github.com/braid/braid/plan"
)

// An ASOF join keeps each key's rows sorted, nearest last, and finds its match by binary search.

// comparer returns the order between the rows of a and b, reversed when the join looks ahead.
func comparer(op plan.Op, a, b *vector.Vector, scratch *[]int64) func(i, j uint32) int {
	sign := 1
	if op == plan.OpLess || op == plan.OpLessEqual {
		sign = -1
	}
	if a.Layout.IsInt() && b.Layout.IsInt() {
		x, y := vector.Ints(a, scratch), vector.Values[int64](b)
		return func(i, j uint32) int { return sign * cmp.Compare(x[i], y[j]) }
	}
	return func(i, j uint32) int { return sign * a.Value(int(i)).Compare(b.Value(int(j))) }
}

// sortRuns orders each run, with the rows that have no value, and so never match, at its end.
func (t *table) sortRuns() error {
	column := t.rows.Columns[t.spec.AsOf.Right]
	if t.asOf = column; column.Layout.IsInt() {
		t.asOf = new(vector.Vector)
		t.asOf.Ref(column)
		t.asOf.Convert(vector.LayoutInt64)
	}
	compare := comparer(t.spec.AsOf.Op, t.asOf, t.asOf, nil)
	var runs []uint32
	for at := uint32(0); at < t.runsUsed.Load(); at += t.runs[at] + 1 {
		runs = append(runs, at)
	}
	return t.rt.Pieces(len(runs), max(len(runs)/(8*t.rt.Workers), 1), func(_, lo, hi int) {
		for _, at := range runs[lo:hi] {
			slices.SortFunc(t.run(at), func(i, j uint32) int {
				switch iNull, jNull := column.IsNull(int(i)), column.IsNull(int(j)); {
				case iNull && jNull:
					return 0
				case iNull:
					return 1
				case jNull:
					return -1
				}
				return compare(i, j)
			})
		}
	})
}

// nearest replaces each reference by its one matching row, drops those without, and returns how many are left.
func (p *prober) nearest(b *vector.Batch, hits, refs []uint32) int {
	t, n := p.table, 0
	probe, op := b.Columns[t.spec.AsOf.Left], t.spec.AsOf.Op
	compare := comparer(op, probe, t.asOf, &p.coder.ints)
	least := 0
	if op == plan.OpLess || op == plan.OpGreater {
		least = 1
	}
	for i, row := range hits {
		if probe.IsNull(int(row)) {
			continue
		}
		run := refs[i : i+1]
		if refs[i]&runFlag != 0 {
			run = t.run(refs[i])
		}
		end := sort.Search(len(run), func(k int) bool { return t.asOf.IsNull(int(run[k])) || compare(row, run[k]) < least })
		if end > 0 {
			hits[n], refs[n] = row, run[end-1]
			n++
		}
	}
	return n
}
