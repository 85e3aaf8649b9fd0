package sorting

import (
	"errors"
	"slices"

	"github.com/braid/braid/internal/asm"
	"github.com/braid/braid/internal/vector"
	"github.com/braid/braid/internal/work"
)

// Rows gives batches to a function.
type Rows = func(visit func(*vector.Batch) error) error

// Sorted visits some rows in order. It works on the caller's goroutine, and keeps ties as they came.
// Unless skip is nil, it may be offered the next so many rows, which are not sorted or visited if it agrees.
func Sorted(rt work.Runtime, types []vector.Type, keys []Key, produce Rows, skip func(rows int) bool, visit func(*vector.Batch) error) error {
	rt.Parallel = rt.Serial().Parallel // the other workers still have their shares of memory
	s := NewSorter(rt, types, keys, -1)
	s.reserve = rt.Memory.Limit() / 3 // for the caller, and for the sorts of other workers
	morsels, err := 0, produce(func(b *vector.Batch) error { return s.Add(0, b) })
	if err == nil {
		morsels, err = s.Finish()
	}
	if err == nil {
		err = s.rt.Parallel(morsels, func(_, morsel int) error {
			if skip != nil && s.merger == nil && skip(s.before[morsel+1]-s.before[morsel]) {
				return nil
			}
			return s.Emit(0, morsel, visit)
		})
	}
	if closeErr := s.Close(); closeErr != nil {
		return errors.Join(err, closeErr)
	}
	return err
}

// Order is Sort for a batch that may be huge, which it takes in steps short enough to be canceled.
func (p *Permuter) Order(rt work.Runtime, b *vector.Batch) ([]uint32, error) {
	if b.Len <= 512*rt.BatchSize {
		p.pacer = work.Pacer{Canceled: rt.Canceled}
		rows := p.Sort(b)
		return rows, p.pacer.Err
	}
	types, keys := []vector.Type{vector.Integer}, slices.Clone(p.keys)
	for k, key := range p.keys {
		types, keys[k].Column = append(types, b.Columns[key.Column].Type), k+1
	}
	p.rows = Room(p.memory, p.rows, b.Len)[:0]
	piece := vector.NewBatch(len(types))
	err := Sorted(rt, types, keys, func(add func(*vector.Batch) error) (err error) {
		for lo := 0; lo < b.Len && err == nil; lo += piece.Len {
			piece.Len = min(rt.BatchSize, b.Len-lo)
			piece.Columns[0].Alloc(vector.Integer, vector.LayoutInt32, piece.Len)
			asm.Iota(vector.Values[uint32](piece.Columns[0]), uint32(lo))
			for k, key := range p.keys {
				piece.Columns[k+1].Slice(b.Columns[key.Column], lo, lo+piece.Len)
			}
			if err = rt.Poll(); err == nil {
				err = add(piece)
			}
		}
		return err
	}, nil, func(sorted *vector.Batch) error {
		start := len(p.rows)
		p.rows = p.rows[:start+sorted.Len]
		sorted.Columns[0].CopyTo(vector.AsBytes(p.rows[start:]), vector.LayoutInt32)
		return nil
	})
	return p.rows, err
}
