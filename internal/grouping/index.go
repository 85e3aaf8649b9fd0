package grouping

import (
	"math/bits"

	"github.com/braid/braid/internal/asm"
	"github.com/braid/braid/internal/keys"
	"github.com/braid/braid/internal/memory"
	"github.com/braid/braid/internal/vector"
	"github.com/braid/braid/internal/work"
)

// index numbers keys, and keeps them in columns with a row for each group.
//
//	keys ─▶ direct array   when each key has few possible values: a range of integers, or a dictionary
//	     └▶ hash slots     otherwise; a slot is the top half of a hash and a group's number
type index struct {
	memory   *memory.Account
	groups   *vector.BatchBuilder
	hasher   *keys.Hasher
	matcher  keys.Matcher
	direct   direct
	canceled func() error

	hashed  bool // all of the last batch
	slots   []uint64
	indexed int // groups that are in slots; the direct array may have added more

	ids, fresh, found, positions, rows, candidates []uint32
	view                                           *vector.Batch
}

func newIndex(types []vector.Type, mem *memory.Account, seed uint64) *index {
	return &index{memory: mem, groups: vector.NewBatchBuilder(types, mem), hasher: keys.NewHasher(seed), view: vector.NewBatch(len(types))}
}

func (t *index) Release() {
	t.groups.Release()
	memory.Free(t.memory, t.slots)
	memory.Free(t.memory, t.direct.ids)
	t.slots, t.direct.ids, t.indexed = nil, nil, 0
	t.Reset()
}

func (t *index) Len() int { return t.groups.Len() }

func (t *index) Keys() *vector.Batch { return t.groups.Batch() }

func (t *index) Reset() {
	t.groups.Reset()
	if t.indexed > 0 {
		clear(t.slots)
	}
	t.indexed, t.direct.domains = 0, t.direct.domains[:0]
}

func (t *index) Find(in *vector.Batch) []uint32 {
	t.ids = memory.Resize(t.ids, in.Len)
	if t.hashed = in.Len > 0 && !t.findDirect(in); t.hashed {
		t.findHashed(in, t.ids)
	}
	return t.ids
}

const tagMask = ^uint64(1<<32 - 1)

// reserve keeps the slots at most half full with that many groups.
func (t *index) reserve(groups int) {
	if 2*groups <= len(t.slots) {
		return
	}
	old := t.slots
	t.slots = memory.Make[uint64](t.memory, 1<<bits.Len(uint(max(3*groups, 15))))
	var pacer work.Pacer
	if len(old) > groups+1<<20 {
		pacer.Canceled = t.canceled
	}
	for lo, hi := range pacer.Spans(0, len(t.slots)) {
		clear(t.slots[lo:hi])
	}
	for lo, hi := range pacer.Spans(0, len(old)) {
		for _, slot := range old[lo:hi] {
			if slot != 0 {
				t.place(slot)
			}
		}
	}
	if pacer.Err != nil { // The old slots still have room for the batch at hand.
		t.slots, old = old, t.slots
	}
	memory.Free(t.memory, old)
}

func (t *index) shift() uint { return uint(bits.LeadingZeros64(uint64(len(t.slots)))+1) & 63 }

// place stores a slot whose group is known to be missing.
func (t *index) place(slot uint64) {
	at := slot >> t.shift()
	for t.slots[at] != 0 {
		at = (at + 1) & uint64(len(t.slots)-1)
	}
	t.slots[at] = slot
}

// catchUp gives slots to the groups that the direct array added.
func (t *index) catchUp() {
	if t.indexed == t.Len() {
		return
	}
	view := vector.NewBatch(len(t.view.Columns))
	for t.indexed < t.Len() {
		view.Slice(t.Keys(), t.indexed, min(t.indexed+vector.BatchSize, t.Len()))
		for _, hash := range t.hasher.Hash(view.Columns, view.Len) {
			t.indexed++
			t.place(hash&tagMask | uint64(t.indexed))
		}
	}
}

func (t *index) findHashed(in *vector.Batch, ids []uint32) {
	n := in.Len
	t.reserve(t.Len() + n)
	t.catchUp()
	for _, column := range in.Columns {
		if column.Dictionary == 0 || column.Stored > 4*vector.BatchSize {
			column.Densify()
		}
	}
	hashes := t.hasher.Hash(in.Columns, n)
	t.positions, t.rows = memory.Resize(t.positions, n), memory.Resize(t.rows, n)
	t.fresh, t.found, t.candidates = memory.Resize(t.fresh, n), memory.Resize(t.found, n), memory.Resize(t.candidates, n)
	positions, shift := t.positions[:len(hashes)], t.shift()
	for row, hash := range hashes {
		positions[row] = uint32(hash >> shift)
	}
	if len(t.slots) > 1<<12 {
		asm.Prefetch(t.slots, positions)
	}
	asm.Iota(t.rows, 0)

	// Nearly all rows are done after one round. Another takes those whose half hash met another key's.
	for rows := t.rows; len(rows) > 0; {
		fresh, found := t.walk(rows, hashes, ids)
		t.groups.AppendRows(in, fresh)
		t.indexed = t.Len()
		if len(found) == 0 {
			return
		}
		candidates, inRows := t.candidates[:len(found)], found
		asm.Gather(candidates, ids, found)
		if len(found) == n {
			inRows = nil
		}
		same := t.matcher.Equal(in.Columns, inRows, t.Keys().Columns, candidates)
		if rows = rows[:0]; same.Count(len(found)) == len(found) {
			return
		}
		for i, row := range found {
			if !same.Has(i) {
				rows = append(rows, row)
				positions[row]++
			}
		}
	}
}

// walk takes each row to the first slot that is empty or has its half hash.
func (t *index) walk(rows []uint32, hashes []uint64, ids []uint32) (fresh, found []uint32) {
	slots, positions, mask := t.slots, t.positions, uint32(len(t.slots)-1)
	fresh, found = t.fresh[:0], t.found[:0]
	next := uint64(t.Len())
	for _, row := range rows {
		tag, at := hashes[row]&tagMask, positions[row]&mask
		slot := slots[at]
		for slot&tagMask != tag && slot != 0 {
			at = (at + 1) & mask
			slot = slots[at]
		}
		if slot == 0 {
			next++
			slot = tag | next
			slots[at] = slot
			fresh = append(fresh, row)
		} else {
			found = append(found, row)
		}
		ids[row], positions[row] = uint32(slot)-1, at
	}
	return fresh, found
}
