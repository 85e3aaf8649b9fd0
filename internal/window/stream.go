package window

import (
	"bytes"
	"errors"
	"slices"

	"github.com/braid/braid/internal/keys"
	"github.com/braid/braid/internal/memory"
	"github.com/braid/braid/internal/sorting"
	"github.com/braid/braid/internal/spill"
	"github.com/braid/braid/internal/vector"
	"github.com/braid/braid/plan"
)

// stream is sorted rows on disk, for partitions that memory cannot hold.
//
//	write   each batch of the sort becomes a block, and leaves a summary of its first and last runs
//	link    a walk over the summaries tells each block what lies before and after it
//	emit    a block is evaluated from its rows and its summary, so blocks are independent
//
// A run is a partition or a peer group.
type stream []block

// level is a kind of run.
type level int

const (
	byPartition level = iota
	byPeers
	byRow
)

type block struct {
	spill.Block
	first int64 // the number of its first row in the stream
	runs  [byRow]runEdges
	// Peer groups: those of its last partition within it, and those of its first partition that ended before it.
	lastPeers, peersBefore int64
	carries                []carry // for each call
}

// runEdges describes a block's first and last run of a level.
type runEdges struct {
	firstKey, lastKey []byte // until the blocks are linked
	head, tail        int    // their rows in the block
	begin, end        int64  // where in the stream the first begins and the last ends
}

// continues reports whether the block's first run began earlier.
func (b *block) continues(l level) bool { return b.runs[l].begin < b.first }

// isOneRun reports whether all of the block's rows are in the same run.
func (b *block) isOneRun(l level) bool { return b.runs[l].head == b.Rows }

// sheet is the block that a worker has in memory.
type sheet struct {
	*block
	table             *table
	place             place
	memory            *memory.Account
	scratch           []scratch // for each call
	reader, neighbour spill.Reader
}

// canStream reports whether a call needs no more of other blocks than their summaries, or rows at a fixed distance.
func canStream(call plan.WindowCall) bool {
	switch call.Name {
	case "row_number", "rank", "dense_rank", "percent_rank", "cume_dist", "ntile":
		return true
	case "lead", "lag":
		return !call.IgnoreNulls && call.Filter == nil && (len(call.Args) == 1 || call.Args[1].Op == plan.OpConstant && !call.Args[1].Value.Null)
	}
	_, ok := asRunning(call)
	return ok
}

// mayStream reports whether there is a disk, and all calls can stream.
func (w *Window) mayStream() bool {
	return w.rt.Spill != nil && !slices.ContainsFunc(w.calls, func(call plan.WindowCall) bool { return !canStream(call) })
}

func (w *Window) sheet(worker int) *sheet {
	own := w.worker(worker)
	if own.sheet == nil {
		own.sheet = &sheet{memory: w.rt.Memory.Child("a window"), scratch: make([]scratch, len(w.calls))}
	}
	return own.sheet
}

func (p *sheet) load(w *Window, b *block, rows *vector.Batch) {
	p.memory.Close()
	p.block, p.table = b, w.outline(rows, p.memory)
	p.place.move(p.table, 0, rows.Len)
}

// runsOf returns where the runs of a level start, with the end, and the run of each row.
func (p *sheet) runsOf(l level) (starts, ofRow []uint32) {
	if l == byPartition {
		return p.table.partitions, p.place.partition
	}
	return p.table.peers, p.place.peer
}

// extent returns where in the stream the run of a row begins and ends.
func (p *sheet) extent(l level, row int) (begin, end int64) {
	starts, ofRow := p.runsOf(l)
	run := int(ofRow[row])
	begin, end = p.first+int64(starts[run]), p.first+int64(starts[run+1])
	if run == 0 {
		begin = p.runs[l].begin
	}
	if run == len(starts)-2 {
		end = p.runs[l].end
	}
	return begin, end
}

// stream writes a sorter's rows to disk, and adds their morsels.
func (w *Window) stream(sorter *sorting.Sorter) error {
	n, err := sorter.Finish()
	if err != nil || n == 0 {
		return err
	}
	if w.file == nil {
		if w.file, err = w.rt.Spill.Create(); err != nil {
			return err
		}
	}
	pieces := make([]stream, n)
	err = w.each(n, func(worker, task int) error {
		return sorter.Emit(worker, task, func(rows *vector.Batch) error {
			b, err := w.writeBlock(w.sheet(worker), rows)
			pieces[task] = append(pieces[task], *b)
			return err
		})
	})
	if err := errors.Join(err, sorter.Close()); err != nil {
		return err
	}
	blocks := slices.Concat(pieces...)
	blocks.link()
	for i, call := range w.calls {
		if r, ok := asRunning(call); ok {
			if err := r.link(w, blocks, i); err != nil {
				return err
			}
		}
	}
	const morselBlocks = 8
	for lo := 0; lo < len(blocks); lo += morselBlocks {
		w.morsels = append(w.morsels, morsel{stream: blocks, lo: lo, hi: min(lo+morselBlocks, len(blocks))})
	}
	return nil
}

func (w *Window) writeBlock(p *sheet, rows *vector.Batch) (b *block, err error) {
	b = &block{carries: make([]carry, len(w.calls))}
	if b.Block, err = w.file.Write(rows); err != nil {
		return b, err
	}
	p.load(w, b, rows)
	keyOf := func(order []sorting.Key, row int) (key []byte) {
		for _, k := range order {
			key = keys.AppendOrdered(key, rows.Columns[k.Column], row, false, false)
		}
		return key
	}
	for l, order := range [][]sorting.Key{w.keys[:w.partitionKeys], w.peerKeys()} {
		starts, _ := p.runsOf(level(l))
		b.runs[l] = runEdges{firstKey: keyOf(order, 0), lastKey: keyOf(order, rows.Len-1), head: int(starts[1]), tail: rows.Len - int(starts[len(starts)-2])}
	}
	b.lastPeers = int64(len(p.table.peers)-1) - int64(p.place.peer[rows.Len-b.runs[byPartition].tail])
	for i, call := range w.calls {
		if r, ok := asRunning(call); ok {
			if b.carries[i], err = r.summarize(p, &p.scratch[i]); err != nil {
				return b, err
			}
		}
	}
	return b, nil
}

// link numbers the rows, and follows the runs that cross from block to block.
func (s stream) link() {
	for i := 1; i < len(s); i++ {
		b, previous := &s[i], &s[i-1]
		b.first = previous.first + int64(previous.Rows)
		for l := range byRow {
			switch edges, before := &b.runs[l], &previous.runs[l]; {
			case !bytes.Equal(edges.firstKey, before.lastKey):
				edges.begin = b.first
			case previous.isOneRun(l):
				edges.begin = before.begin
			default:
				edges.begin = b.first - int64(before.tail)
			}
		}
		if b.continues(byPartition) {
			if b.peersBefore = previous.lastPeers; previous.isOneRun(byPartition) {
				b.peersBefore += previous.peersBefore
			}
			if b.continues(byPeers) {
				b.peersBefore--
			}
		}
	}
	for i := len(s) - 1; i >= 0; i-- {
		for l := range byRow {
			edges := &s[i].runs[l]
			edges.firstKey, edges.lastKey = nil, nil
			switch {
			case i == len(s)-1 || !s[i+1].continues(l):
				edges.end = s[i].first + int64(s[i].Rows)
			case s[i+1].isOneRun(l):
				edges.end = s[i+1].runs[l].end
			default:
				edges.end = s[i+1].first + int64(s[i+1].runs[l].head)
			}
		}
	}
}

func (w *Window) emitBlocks(worker int, m morsel, emit func(*vector.Batch) error) error {
	p, out := w.sheet(worker), w.worker(worker).out
	for at := m.lo; at < m.hi; at++ {
		if err := w.rt.Poll(); err != nil {
			return err
		}
		rows, err := w.file.Read(m.stream[at].Block, w.types, &p.reader)
		if err != nil {
			return err
		}
		p.load(w, &m.stream[at], rows)
		out.Len = rows.Len
		for i, column := range rows.Columns[:w.inputs] {
			out.Columns[i].Ref(column)
		}
		for i, call := range w.calls {
			result, s := out.Columns[w.inputs+i], &p.scratch[i]
			switch r, isRunning := asRunning(call); {
			case isRunning:
				err = r.evaluate(result, p, p.carries[i], s)
			case call.Name == "lead" || call.Name == "lag":
				err = p.shifted(result, call, m.stream, s)
			default:
				err = p.ranking(result, call, s)
			}
			if err != nil {
				return err
			}
		}
		if err := emit(out); err != nil {
			return err
		}
	}
	return nil
}
