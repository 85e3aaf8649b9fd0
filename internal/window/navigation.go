package window

import (
	"github.com/braid/braid/internal/vector"
	"github.com/braid/braid/plan"
)

// argumentOrOne returns the call's second argument, or the constant 1.
func (t *table) argumentOrOne(call plan.WindowCall) *vector.Vector {
	if len(call.Args) > 1 {
		return t.column(call.Args[1])
	}
	return t.column(plan.Constant(vector.IntValue(vector.BigInt, 1)))
}

// neighbour is lead and lag.
func (t *table) neighbour(call plan.WindowCall) evaluator {
	values, offsets, seen := t.column(call.Args[0]), t.argumentOrOne(call), t.subsetOf(call, call.IgnoreNulls)
	direction := int64(1)
	if call.Name == "lag" {
		direction = -1
	}
	// The default for a row is row fallback+row*stride of values.
	fallback, stride := uint32(noRow), uint32(0)
	if len(call.Args) == 3 {
		defaults, both := t.column(call.Args[2]), vector.NewBuilder(call.Type, t.memory)
		if stride = 1; defaults.Const {
			defaults.Slice(defaults, 0, 1)
			stride = 0
		}
		both.Expect(values.Len + defaults.Len)
		both.Append(values)
		both.Append(defaults)
		fallback, values = uint32(values.Len), both.Vector()
	}
	return func(out *vector.Vector, at *place, s *scratch) error {
		s.rows = resize(s.rows, at.len())
		for i, offset := range s.integers(offsets, at) {
			row, p := uint32(at.lo+i), at.partition[i]
			offset = direction * min(max(offset, -noRow), noRow)
			index := int64(seen.index(row)) + offset
			if offset > 0 {
				index = int64(seen.index(row+1)) + offset - 1
			}
			switch {
			case s.view.IsNull(i):
				s.rows[i] = noRow
			case offset == 0:
				s.rows[i] = row
			case index < int64(seen.index(t.partitions[p])) || index >= int64(seen.index(t.partitions[p+1])):
				s.rows[i] = fallback + row*stride
			default:
				s.rows[i] = seen.row(uint32(index))
			}
		}
		pickRows(out, values, s.rows, &s.ids)
		return nil
	}
}

// valueInFrame is first_value, last_value and nth_value.
func (t *table) valueInFrame(call plan.WindowCall, last, skipNulls bool) evaluator {
	values, places, seen := t.column(call.Args[0]), t.argumentOrOne(call), t.subsetOf(call, skipNulls)
	return t.newFramer(call.Frame, seen).framed(func(out *vector.Vector, pieces []piece, at *place, s *scratch) error {
		s.rows = resize(s.rows, at.len())
		for i, n := range s.integers(places, at) {
			if last {
				n = int64(size(pieces, i))
			}
			if s.rows[i] = noRow; n < 1 || s.view.IsNull(i) {
				continue
			}
			for _, p := range pieces {
				rows := int64(p.hi[i] - p.lo[i])
				if n <= rows {
					s.rows[i] = seen.row(p.lo[i] + uint32(n-1))
					break
				}
				n -= rows
			}
		}
		pickRows(out, values, s.rows, &s.ids)
		return nil
	})
}
