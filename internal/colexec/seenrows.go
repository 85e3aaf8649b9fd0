package colexec

import (
	"slices"

	"github.com/braid/braid/internal/grouping"
	"github.com/braid/braid/internal/keys"
	"github.com/braid/braid/internal/memory"
	"github.com/braid/braid/internal/sorting"
	"github.com/braid/braid/internal/spill"
	"github.com/braid/braid/internal/vector"
)

// seenRows passes on the rows of a recursion with UNION that it has not had before. The recent ones are in a table,
// which is emptied into partitions when memory is short. From then on, the rows that are new to the table wait
// there until settle has looked for them in their partitions.
type seenRows struct {
	*processor
	pass         func(*vector.Batch) error
	recent       *grouping.Table
	held         *memory.Account // by recent
	settled      int             // rows of recent
	old          *spill.Partitioned
	oldRows      int
	hasher       *keys.Hasher
	reader       spill.Reader
	view, others *vector.Batch
}

func (p *processor) newSeenRows(pass func(*vector.Batch) error) *seenRows {
	seed, held := p.flow.plan.Settings.Seed, p.rt.Memory.Child("Recursion")
	recent := grouping.NewTable(p.CoreTypes, held, seed)
	if len(p.CoreTypes) > 1 {
		recent.HashOnly() // keys in parts would be put together again for every batch
	}
	return &seenRows{
		processor: p, pass: pass, recent: recent, held: held, hasher: keys.NewHasher(seed),
		view: vector.NewBatch(len(p.CoreTypes)), others: vector.NewBatch(len(p.CoreTypes)),
	}
}

func (s *seenRows) add(b *vector.Batch) error {
	s.recent.Find(b)
	size := s.held.Used()
	full := size >= s.rt.Memory.Limit()/16 || s.rt.ForceSpill && s.recent.Len() > s.oldRows
	if full && s.rt.Policy().Due(2*size) {
		return s.empty()
	}
	if s.old == nil {
		return s.settle()
	}
	return nil
}

// each visits the recent rows from one on, with the number of the first of each batch.
func (s *seenRows) each(from int, visit func(b *vector.Batch, lo int) error) error {
	for lo := from; lo < s.recent.Len(); lo += s.rt.BatchSize {
		s.view.Slice(s.recent.Keys(), lo, min(lo+s.rt.BatchSize, s.recent.Len()))
		if err := visit(s.view, lo-from); err != nil {
			return err
		}
		if err := s.poll(); err != nil {
			return err
		}
	}
	return nil
}

func (s *seenRows) empty() error {
	if err := s.settle(); err != nil {
		return err
	}
	if s.old == nil {
		policy := s.rt.Policy()
		policy.Always = true
		s.old = spill.NewPartitioned(s.CoreTypes, policy)
	}
	err := s.each(0, func(b *vector.Batch, _ int) error { return s.old.Add(b, s.hasher.Hash(b.Columns, b.Len)) })
	s.oldRows, s.settled = s.oldRows+s.recent.Len(), 0
	if s.recent.Release(); err != nil {
		return err
	}
	return s.old.Seal()
}

// settle passes on the waiting rows that are new.
func (s *seenRows) settle() error {
	from := s.settled
	if s.settled = s.recent.Len(); s.old == nil || from == s.settled {
		return s.each(from, func(b *vector.Batch, _ int) error { return s.pass(b) })
	}
	known, err := s.findOld(from)
	if err != nil {
		return err
	}
	defer memory.Free(s.rt.Memory, known)
	var fresh []uint32
	return s.each(from, func(b *vector.Batch, lo int) error {
		fresh = fresh[:0]
		for row, isKnown := range known[lo : lo+b.Len] {
			if !isKnown {
				fresh = append(fresh, uint32(row))
			}
		}
		if len(fresh) == 0 {
			return nil
		}
		s.others.Select(b, fresh)
		return s.pass(s.others)
	})
}

// findOld tells for each of the recent rows from one on whether its partition has it.
func (s *seenRows) findOld(from int) ([]bool, error) {
	mem, n := s.rt.Memory, s.recent.Len()-from
	parts, order, starts := memory.Make[uint32](mem, n), memory.Make[uint32](mem, n), make([]uint32, spill.Partitions+2)
	defer memory.Free(mem, parts)
	defer memory.Free(mem, order)
	err := s.each(from, func(b *vector.Batch, lo int) error {
		for i, hash := range s.hasher.Hash(b.Columns, b.Len) {
			parts[lo+i] = uint32(spill.PartitionOf(hash))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	sorting.Bucket(order, starts, parts)
	known, table := memory.Grow[bool](mem, nil, n), grouping.NewTable(s.CoreTypes, mem, s.flow.plan.Settings.Seed)
	defer table.Release()
	s.view.Slice(s.recent.Keys(), from, from+n)
	for part := 0; part < spill.Partitions && err == nil; part++ {
		waiting := order[starts[part]:starts[part+1]]
		if len(waiting) == 0 {
			continue
		}
		table.Reset()
		for rows := range slices.Chunk(waiting, s.rt.BatchSize) {
			s.others.Select(s.view, rows)
			table.Find(s.others) // they all differ, so their groups are their places in waiting
		}
		err = spill.Set{s.old}.Each(spill.Range{Lo: part, Hi: part + 1}, s.rt.BatchSize, &s.reader, func(b *vector.Batch) error {
			for _, group := range table.Find(b) {
				if int(group) < len(waiting) {
					known[waiting[group]] = true
				}
			}
			return s.check()
		})
	}
	return known, err
}
