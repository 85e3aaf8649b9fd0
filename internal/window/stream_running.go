package window

import (
	"strings"

	"github.com/braid/braid/internal/aggregate"
	"github.com/braid/braid/internal/vector"
	"github.com/braid/braid/plan"
)

// runningCall is an aggregate of a stream, from the start of the partition to the end of the row's unit:
// the row itself, its peer group or its partition.
type runningCall struct {
	plan.WindowCall
	unit level
}

// carry is what a running call takes across the borders of a block. Each vector is one row, or nil.
type carry struct {
	head, tail *vector.Vector // the states of its first unit and of its last partition, within it
	before     *vector.Vector // the state of its first partition in earlier blocks
	// The results of its first and last unit, if other blocks share them. Each is computed once, so that floats agree.
	first, last *vector.Vector
}

func asRunning(call plan.WindowCall) (r runningCall, ok bool) {
	if call.Name == "first_value" || call.Name == "last_value" {
		call.Name = strings.TrimSuffix(call.Name, "_value")
	}
	if Exists(call.Name) || aggregate.Holistic(call.Aggregate) || !running(call.Frame) {
		return r, false
	}
	switch end := call.Frame.End.Kind; {
	case end == plan.UnboundedFollowing:
		return runningCall{call, byPartition}, true
	case call.Frame.Unit == plan.FrameRows:
		return runningCall{call, byRow}, end == plan.CurrentRow
	default:
		return runningCall{call, byPeers}, end == plan.CurrentRow
	}
}

// restart leaves the accumulator with so many empty groups.
func (s *scratch) restart(groups int) {
	s.accumulator.Reset()
	s.accumulator.Grow(groups)
}

// absorb merges rows of states into the groups ids, of so many.
func (s *scratch) absorb(states *vector.Vector, rows, ids []uint32, groups int) error {
	if states == nil {
		return nil
	}
	s.view.Select(states, rows)
	if groups == 1 {
		ids = nil
	}
	s.groups.Set(ids, len(rows), groups)
	return s.accumulator.Merge(&s.groups, &s.view)
}

// copyOf returns a copy of the first group's state or result.
func (s *scratch) copyOf(read func(lo, hi int, out *vector.Vector) error) (*vector.Vector, error) {
	if err := read(0, 1, &s.view); err != nil {
		return nil, err
	}
	return s.view.Clone(), nil
}

// combine returns the state or the result of one state after another.
func (s *scratch) combine(earlier, later *vector.Vector, read func(lo, hi int, out *vector.Vector) error) (*vector.Vector, error) {
	s.restart(1)
	for _, state := range []*vector.Vector{earlier, later} {
		if err := s.absorb(state, []uint32{0}, nil, 1); err != nil {
			return nil, err
		}
	}
	return s.copyOf(read)
}

// feed updates the group of each of the rows lo to hi that the call sees. With one group, groupOf may be nil.
func (r runningCall) feed(t *table, s *scratch, lo, hi int, groupOf []uint32, groups int) error {
	seen := t.subsetOf(r.WindowCall, r.IgnoreNulls)
	s.rows, s.ids = s.rows[:0], s.ids[:0]
	for i, end := seen.index(uint32(lo)), seen.index(uint32(hi)); i < end; i++ {
		row := seen.row(i)
		if s.rows = append(s.rows, row); groupOf != nil {
			s.ids = append(s.ids, groupOf[row])
		}
	}
	return s.feed(t.over(subset{}, aggregate.Inputs(r.Aggregate)...), s.rows, s.ids, groups)
}

func (r runningCall) summarize(p *sheet, s *scratch) (c carry, err error) {
	if err := p.table.needAccumulator(s, r.Aggregate); err != nil {
		return c, err
	}
	stateOf := func(lo, hi int) (*vector.Vector, error) {
		s.restart(1)
		if err := r.feed(p.table, s, lo, hi, nil, 1); err != nil {
			return nil, err
		}
		return s.copyOf(s.accumulator.State)
	}
	switch c.tail, err = stateOf(p.Rows-p.runs[byPartition].tail, p.Rows); {
	case err != nil || r.unit == byRow:
	case p.isOneRun(r.unit):
		c.head = c.tail
	default:
		c.head, err = stateOf(0, p.runs[r.unit].head)
	}
	return c, err
}

// link completes the carries of a call, in blocks that are linked.
func (r runningCall) link(w *Window, blocks stream, call int) (err error) {
	s := new(scratch)
	if s.accumulator, err = aggregate.New(r.Aggregate, w.rt.Memory); err != nil {
		return err
	}
	for i := 1; i < len(blocks) && err == nil; i++ {
		switch c, previous := &blocks[i].carries[call], blocks[i-1].carries[call]; {
		case !blocks[i].continues(byPartition):
		case blocks[i-1].isOneRun(byPartition):
			c.before, err = s.combine(previous.before, previous.tail, s.accumulator.State)
		default:
			c.before = previous.tail
		}
	}
	var following *vector.Vector
	for i := len(blocks) - 1; i >= 0 && err == nil; i-- {
		c := &blocks[i].carries[call]
		switch c.last = following; {
		case r.unit == byRow || !blocks[i].continues(r.unit):
		case c.last != nil && blocks[i].isOneRun(r.unit):
			c.first = c.last
		default:
			c.first, err = s.combine(c.before, c.head, s.accumulator.Result)
		}
		following, c.head, c.tail = c.first, nil, nil
	}
	return err
}

func (r runningCall) evaluate(out *vector.Vector, p *sheet, c carry, s *scratch) error {
	if err := p.table.needAccumulator(s, r.Aggregate); err != nil {
		return err
	}
	starts, unitOf := p.runsOf(r.unit)
	if r.unit == byRow {
		s.frameOf = appendRange(s.frameOf[:0], 0, uint32(p.Rows+1))
		starts, unitOf = s.frameOf, s.frameOf[:p.Rows]
	}
	units := len(starts) - 1
	s.restart(units)
	if err := s.absorb(c.before, []uint32{0}, []uint32{0}, units); err != nil {
		return err
	}
	if err := r.feed(p.table, s, 0, p.Rows, unitOf, units); err != nil {
		return err
	}
	if err := r.accumulate(p, s, starts[:units]); err != nil {
		return err
	}
	if err := s.accumulator.Result(0, units, &s.view); err != nil {
		return err
	}
	results := s.emptyResults(r.Type, p.table.window)
	results.Append(&s.view)
	s.rows = append(s.rows[:0], unitOf...)
	replace := func(unit int, result *vector.Vector) {
		if result != nil {
			for row := starts[unit]; row < starts[unit+1]; row++ {
				s.rows[row] = uint32(results.Len())
			}
			results.Append(result)
		}
	}
	replace(0, c.first)
	replace(units-1, c.last)
	out.Select(results.Vector(), s.rows)
	return nil
}

// accumulate makes each unit's state take in the earlier ones of its partition. Each round doubles their reach.
func (r runningCall) accumulate(p *sheet, s *scratch, starts []uint32) error {
	units, partition := len(starts), p.place.partition
	states := vector.NewBuilder(aggregate.StateType(r.Aggregate), p.memory)
	for reach := 1; ; reach *= 2 {
		s.rows, s.ids = s.rows[:0], s.ids[:0]
		for unit := reach; unit < units; unit++ {
			if partition[starts[unit-reach]] == partition[starts[unit]] {
				s.rows, s.ids = append(s.rows, uint32(unit-reach)), append(s.ids, uint32(unit))
			}
		}
		if len(s.rows) == 0 {
			return nil
		}
		if err := s.accumulator.State(0, units, &s.view); err != nil {
			return err
		}
		states.Reset()
		states.Append(&s.view)
		s.restart(units)
		if err := s.absorb(states.Vector(), s.rows, s.ids, units); err != nil {
			return err
		}
		s.rows = appendRange(s.rows[:0], 0, uint32(units))
		if err := s.absorb(states.Vector(), s.rows, s.rows, units); err != nil {
			return err
		}
	}
}
