package lower

import (
	"github.com/braid/braid/internal/sql/logical"
	"github.com/braid/braid/plan"
)

func (l *lowering) readShared(n *logical.SharedRef) (stage, error) {
	shared, known := l.shared[n.Shared]
	if !known {
		s, err := l.exactly(n.Shared.Plan, n.Shared.Columns)
		if err != nil {
			return stage{}, err
		}
		if shared = l.plan.Share(s, n.Shared.Name); l.shared == nil {
			l.shared = map[*logical.Shared]plan.Stage{}
		}
		l.shared[n.Shared] = shared
	}
	exprs := make([]*plan.Expr, len(n.Fields))
	for i, field := range n.Fields {
		exprs[i] = plan.Column(field, n.Columns[i].Type)
	}
	return stage{l.plan.Project(l.plan.ReadShared(shared), exprs), idsOf(n.Columns)}, nil
}

func (l *lowering) recursive(n *logical.Recursive) (stage, error) {
	anchor, err := l.exactly(n.Anchor, n.Sources[0])
	if err != nil {
		return stage{}, err
	}
	if l.repeated == nil {
		l.repeated = map[logical.Node]bool{}
	}
	l.markRepeated(n.Step, n.ID)
	outer := l.inStep
	l.inStep = true
	step, err := l.exactly(n.Step, n.Sources[1])
	if l.inStep = outer; err != nil {
		return stage{}, err
	}
	return stage{l.plan.AddRecursion(anchor, step, plan.Recursion{ID: n.ID, Distinct: n.Distinct}), idsOf(n.Columns)}, nil
}

// markRepeated notes the nodes that read a work table, directly or not.
func (l *lowering) markRepeated(n logical.Node, id int) bool {
	table, reads := n.(*logical.WorkTable)
	reads = reads && table.ID == id
	for _, input := range n.Inputs() {
		reads = l.markRepeated(*input, id) || reads
	}
	if reads {
		l.repeated[n] = true
	}
	return reads
}

// once lowers a part of a recursion's step that is the same in every round. It runs once, and waits on the gateway.
func (l *lowering) once(n logical.Node, needed idSet) (stage, error) {
	l.inStep = false
	s, _, err := l.narrowed(n, needed, nil)
	if l.inStep = true; err != nil {
		return stage{}, err
	}
	s.Stage = l.plan.ReadShared(l.plan.Share(l.plan.Gather(s.Stage), ""))
	return s, nil
}
