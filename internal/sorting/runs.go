package sorting

import (
	"slices"
	"sync"

	"github.com/braid/braid/internal/spill"
	"github.com/braid/braid/internal/vector"
)

const blockBytes = 64 << 10

// runs is the sorted runs of a sorter that spilled. The keys of each block's first row, its fence, stay in memory.
//
// A morsel is the rows from one fence up to a later one. It reads the blocks whose fences lie between the
// two, and of each run the block before them, sorts those rows, and cuts at the two fences. So morsels are
// independent, and each holds a few blocks for each run.
type runs struct {
	create sync.Once
	file   *spill.File
	err    error

	blocks    []runBlock // run after run
	starts    []int      // each run's first block, and the end
	order     []uint32   // the blocks by fence
	ranks     []uint32   // each block's place in order
	perMorsel int
}

type runBlock struct {
	spill.Block
	before int // rows of its run
}

// spillChunks turns each chunk of owner into a run, with the scratch of w.
func (s *Sorter) spillChunks(owner, w *sortWorker) error {
	r := &s.runs
	r.create.Do(func() { r.file, r.err = s.rt.Spill.Create() })
	if r.err != nil {
		return r.err
	}
	if owner.fences == nil {
		owner.fences = vector.NewBatchBuilder(s.keyTypes(), s.rt.Memory)
	}
	fence := &vector.Batch{Columns: make([]*vector.Vector, len(s.keys))}
	for k, key := range s.keys {
		fence.Columns[k] = w.view.Columns[key.Column]
	}
	for _, c := range owner.collected.chunks {
		rows := c.rows
		order := w.permuter.sortFirst(rows.Batch(), s.limit)
		blockRows := min(max(blockBytes*rows.Len()/(rows.Size()+1), 8), 2*s.rt.BatchSize)
		for lo := 0; lo < len(order); lo += blockRows {
			if err := s.rt.Canceled(); err != nil {
				return err
			}
			w.view.Select(rows.Batch(), order[lo:min(lo+blockRows, len(order))])
			owner.fences.AppendRange(fence, 0, 1)
			block, err := r.file.Write(w.view)
			if err != nil {
				return err
			}
			owner.blocks = append(owner.blocks, runBlock{block, lo})
		}
		c.release(s.rt.Memory)
	}
	owner.collected.chunks = nil
	w.permuter.Release()
	return nil
}

func (s *Sorter) keyTypes() []vector.Type {
	types := make([]vector.Type, len(s.keys))
	for k, key := range s.keys {
		types[k] = s.types[key.Column]
	}
	return types
}

func (s *Sorter) finishRuns() (morsels int, err error) {
	owners := slices.DeleteFunc(slices.Clone(s.workers), func(w *sortWorker) bool { return w == nil })
	err = s.rt.Parallel(len(owners), func(worker, task int) error { return s.spillChunks(owners[task], s.worker(worker)) })
	if err != nil {
		return 0, err
	}
	r := &s.runs
	fences := vector.NewBatchBuilder(s.keyTypes(), s.rt.Memory)
	defer fences.Release()
	for _, w := range owners {
		r.blocks = append(r.blocks, w.blocks...)
		fences.Append(w.fences.Batch())
		w.fences.Release()
		w.blocks = nil
	}
	for i, block := range r.blocks {
		if block.before == 0 {
			r.starts = append(r.starts, i)
		}
	}
	r.starts = append(r.starts, len(r.blocks))
	keys := slices.Clone(s.keys)
	for k := range keys {
		keys[k].Column = k
	}
	r.order, r.ranks = NewPermuter(nil, keys).Sort(fences.Batch()), make([]uint32, len(r.blocks))
	for rank, block := range r.order {
		r.ranks[block] = uint32(rank)
	}
	// More blocks to a morsel mean fewer that are read twice.
	affordable := int(min(s.rt.Memory.Limit()/16, s.most/2) / int64(blockBytes*s.rt.Workers))
	r.perMorsel = max(min(4*len(r.starts), affordable), len(r.starts)/2, 8)
	return (len(r.blocks) + r.perMorsel - 1) / r.perMorsel, nil
}

func (s *Sorter) emitRuns(w *sortWorker, morsel int, emit func(*vector.Batch) error) error {
	r := &s.runs
	from, to := uint32(morsel*r.perMorsel), uint32((morsel+1)*r.perMorsel)
	var wanted []int
	skipped, total := 0, 0
	for run, start := range r.starts[:len(r.starts)-1] {
		ranks := r.ranks[start:r.starts[run+1]]
		lo, _ := slices.BinarySearch(ranks, from)
		hi, _ := slices.BinarySearch(ranks, to+1)
		lo = max(lo-1, 0)
		skipped += r.blocks[start+lo].before
		for i := start + lo; i < start+hi; i++ {
			wanted = append(wanted, i)
			total += r.blocks[i].Rows
		}
	}
	if skipped >= s.limit {
		return nil
	}
	w.gathered.Expect(total)
	firstRow, endRow := 0, -1
	for _, i := range wanted {
		if err := s.rt.Poll(); err != nil {
			return err
		}
		switch r.ranks[i] {
		case from:
			firstRow = w.gathered.Len()
		case to:
			endRow = w.gathered.Len()
		}
		b, err := r.file.Read(r.blocks[i].Block, s.types, &w.reader)
		if err != nil {
			return err
		}
		w.gathered.Append(b)
	}
	order := w.permuter.Sort(w.gathered.Batch())
	lo, hi := slices.Index(order, uint32(firstRow)), len(order)
	if endRow >= 0 {
		hi = slices.Index(order, uint32(endRow))
	}
	return s.emitRows(w, w.gathered.Batch(), order[lo:max(lo, min(hi, s.limit-skipped))], emit)
}
