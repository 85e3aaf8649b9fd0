package colexec

import (
	"github.com/braid/braid/internal/grouping"
	"github.com/braid/braid/internal/spill"
	"github.com/braid/braid/internal/vector"
	"github.com/braid/braid/plan"
	"github.com/braid/braid/sqlerr"
)

func (p *processor) recurse(core plan.Recursion, out *pipe) error {
	var seen *grouping.Table
	if core.Distinct {
		seen = grouping.NewTable(p.CoreTypes, p.rt.Memory, p.flow.plan.Settings.Seed)
	}
	view := vector.NewBatch(len(p.CoreTypes))
	last, added := spill.NewBuffer(p.CoreTypes, p.rt.Policy()), spill.NewBuffer(p.CoreTypes, p.rt.Policy())
	add := func(b *vector.Batch) error {
		if seen == nil {
			return added.Append(b)
		}
		known := seen.Len()
		if seen.Find(b); seen.Len() == known {
			return nil
		}
		view.Slice(seen.Keys(), known, seen.Len())
		return added.Append(view)
	}
	for in := p.inputs[0]; ; in = p.inputs[1] {
		if err := in.run(p.inOrder(p.CoreTypes, add), nil); err != nil || added.Rows() == 0 {
			return err
		}
		last.Release()
		last, added = added, last
		p.fragment.workTables[core.ID] = last
		if err := p.scanBuffers([]*spill.Buffer{last}, out, nil); err != nil {
			return err
		}
	}
}

func (p *processor) readWorkTable(core plan.WorkTableReader, out *pipe, filters []keyFilter) error {
	rows := p.fragment.workTables[core.ID]
	if rows == nil {
		return sqlerr.New(sqlerr.Internal, "a work table is read outside its recursion")
	}
	return p.scanBuffers([]*spill.Buffer{rows}, out, filters)
}
