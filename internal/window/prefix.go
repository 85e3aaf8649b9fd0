package window

import (
	"bytes"

	"github.com/braid/braid/internal/aggregate"
	"github.com/braid/braid/internal/keys"
	"github.com/braid/braid/internal/memory"
	"github.com/braid/braid/internal/vector"
	"github.com/braid/braid/plan"
)

// These aggregates take constant time per frame, from one pass over values without NULLs.

func countRows(out *vector.Vector, pieces []piece, at *place, _ *scratch) error {
	out.Alloc(vector.BigInt, vector.LayoutInt32, at.len())
	counts := vector.Values[int32](out)
	for i := range counts {
		counts[i] = int32(size(pieces, i))
	}
	return nil
}

// finishSums turns the sums in s.view into the result.
func finishSums(out *vector.Vector, mean bool, pieces []piece, s *scratch) {
	s.ints = resize(s.ints, s.view.Len)
	for i := range s.ints {
		s.ints[i] = int64(size(pieces, i))
	}
	if mean {
		aggregate.Means(out, &s.view, s.ints, &s.wide)
		return
	}
	out.Ref(&s.view)
	for i, count := range s.ints {
		if count == 0 {
			out.SetNull(i)
		}
	}
}

// prefixSums serves sums of values of at most 64 bits, which 128 bits always hold.
func (t *table) prefixSums(call plan.Aggregate, f *framer, values *vector.Vector) evaluator {
	sumType := vector.HugeInt
	if values.Type.Kind == vector.KindDecimal {
		sumType = vector.Decimal(vector.MaxPrecision, int(values.Type.Scale))
	}
	if _, fits := aggregate.SumBound(values); fits {
		before := memory.Make[int64](t.memory, values.Len+1)
		values.CopyTo(vector.AsBytes(before[1:]), vector.LayoutInt64)
		before[0] = 0
		var total int64
		for i, x := range before {
			total += x
			before[i] = total
		}
		return f.framed(func(out *vector.Vector, pieces []piece, at *place, s *scratch) error {
			s.view.Alloc(sumType, vector.LayoutInt64, at.len())
			sums := vector.Values[int64](&s.view)
			clear(sums)
			for _, p := range pieces {
				for i := range sums {
					sums[i] += before[p.hi[i]] - before[p.lo[i]]
				}
			}
			finishSums(out, call.Name == "avg", pieces, s)
			return nil
		})
	}
	before := memory.Grow[vector.Int128](t.memory, nil, values.Len+1)
	values.CopyTo(vector.AsBytes(before[1:]), vector.LayoutInt128)
	for i := range values.Len {
		before[i+1], _ = before[i+1].Add(before[i])
	}
	return f.framed(func(out *vector.Vector, pieces []piece, at *place, s *scratch) error {
		s.wide = resize(s.wide, at.len())
		clear(s.wide)
		for _, p := range pieces {
			for i, sum := range s.wide {
				part, _ := before[p.hi[i]].Sub(before[p.lo[i]])
				s.wide[i], _ = sum.Add(part)
			}
		}
		aggregate.SetInts(&s.view, sumType, s.wide)
		finishSums(out, call.Name == "avg", pieces, s)
		return nil
	})
}

// eachPartition visits the range of the subset that each partition has.
func (t *table) eachPartition(seen subset, visit func(lo, hi uint32)) {
	for p, end := range t.partitions[1:] {
		visit(seen.index(t.partitions[p]), seen.index(end))
	}
}

// runningFloatSums starts again in each partition, since the difference of two float sums is not exact.
func (t *table) runningFloatSums(mean bool, f *framer, values *vector.Vector) evaluator {
	through := memory.Make[float64](t.memory, values.Len)
	values.CopyTo(vector.AsBytes(through), vector.LayoutFloat64)
	t.eachPartition(f.subset, func(lo, hi uint32) {
		var total float64
		for i := lo; i < hi; i++ {
			total += through[i]
			through[i] = total
		}
	})
	return f.framed(func(out *vector.Vector, pieces []piece, at *place, s *scratch) error {
		sums := vector.Make[float64](&s.view, vector.Double, at.len())
		for i, hi := range pieces[0].hi {
			if sums[i] = 0; hi > pieces[0].lo[i] {
				sums[i] = through[hi-1]
			}
		}
		finishSums(out, mean, pieces, s)
		return nil
	})
}

func (t *table) runningExtremes(greatest bool, f *framer, values *vector.Vector) evaluator {
	best := memory.Make[uint32](t.memory, values.Len) // up to each row
	if keys.HasOrderedWords(values.Layout) {
		words := memory.Make[int64](t.memory, values.Len)
		defer memory.Free(t.memory, words)
		keys.OrderedWords(words, values, false)
		t.eachPartition(f.subset, func(lo, hi uint32) {
			for i, winner := lo, lo; i < hi; i++ {
				if words[i] != words[winner] && words[i] > words[winner] == greatest {
					winner = i
				}
				best[i] = winner
			}
		})
	} else {
		var key, bestKey []byte
		t.eachPartition(f.subset, func(lo, hi uint32) {
			for i, winner := lo, lo; i < hi; i++ {
				if key = keys.AppendOrdered(key[:0], values, int(i), greatest, false); i == lo || bytes.Compare(key, bestKey) < 0 {
					winner, key, bestKey = i, bestKey, key
				}
				best[i] = winner
			}
		})
	}
	return f.framed(func(out *vector.Vector, pieces []piece, at *place, s *scratch) error {
		s.rows = resize(s.rows, at.len())
		for i, hi := range pieces[0].hi {
			if s.rows[i] = noRow; hi > pieces[0].lo[i] {
				s.rows[i] = best[hi-1]
			}
		}
		pickRows(out, values, s.rows, &s.ids)
		return nil
	})
}
