package sorting

import (
	"github.com/braid/braid/internal/memory"
	"github.com/braid/braid/internal/vector"
	"github.com/braid/braid/internal/work"
)

// chunk is rows that one worker collected, as they came, and the part to which each belongs.
type chunk struct {
	rows   *vector.BatchBuilder
	order  []uint32 // row numbers, by part
	starts []uint32
}

// distribute records the part of each row, of n parts.
func (c *chunk) distribute(mem *memory.Account, parts []uint32, n int) {
	c.order, c.starts = memory.Make[uint32](mem, len(parts)), make([]uint32, n+2)
	Bucket(c.order, c.starts, parts)
}

// Bucket lists the row numbers by part in order, ascending within each. starts has two more elements than there
// are parts, all zero. Afterwards part p is order[starts[p]:starts[p+1]].
func Bucket(order, starts, parts []uint32) {
	for _, part := range parts {
		starts[part+2]++
	}
	for p := 2; p < len(starts); p++ {
		starts[p] += starts[p-1]
	}
	for row, part := range parts {
		next := &starts[part+1]
		order[*next] = uint32(row)
		*next++
	}
}

// parts returns the rows of parts lo to hi.
func (c *chunk) parts(lo, hi int) []uint32 { return c.order[c.starts[lo]:c.starts[hi]] }

// release returns the chunk's memory.
func (c *chunk) release(mem *memory.Account) {
	c.rows.Release()
	memory.Free(mem, c.order)
	c.order = nil
}

// collector keeps one worker's rows in chunks, each small enough to be sorted when memory is short.
type collector struct {
	chunks []*chunk
	full   int // the rows of a chunk, once the first has shown how wide they are
}

// add copies b, and reports whether the worker should now spill its chunks.
func (c *collector) add(rt *work.Runtime, types []vector.Type, b *vector.Batch, most, reserve int64) (spill bool) {
	if n := len(c.chunks); n == 0 || c.full > 0 && c.chunks[n-1].rows.Len()+b.Len > c.full {
		rows := vector.NewBatchBuilder(types, rt.Memory)
		rows.Expect(c.full)
		c.chunks = append(c.chunks, &chunk{rows: rows})
	}
	rows := c.chunks[len(c.chunks)-1].rows
	rows.Append(b)
	size, budget := int64(rows.Size()), min(rt.Memory.Limit()/int64(16*rt.Workers), max(most/int64(4*rt.Workers), 4<<20), 64<<20)
	if c.full == 0 && (rows.Len() >= 256*rt.BatchSize || size >= budget) {
		c.full = rows.Len()
	}
	switch {
	case rt.Spill == nil:
		return false
	case rt.ForceSpill:
		return rows.Len() >= 8*rt.BatchSize || len(c.chunks) > 1
	}
	// Waiting for a full chunk keeps the runs few, even when other operators crowd the pool.
	return c.full > 0 && rows.Len()+b.Len > c.full && (rt.Memory.Crowded(2*budget+reserve) || rt.Memory.Used()+budget > most)
}
