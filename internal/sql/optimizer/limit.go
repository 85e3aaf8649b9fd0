package optimizer

import (
	"math"

	"github.com/braid/braid/internal/sql/logical"
	"github.com/braid/braid/plan"
)

// limitEnd returns how many rows of its input a limit looks at.
func limitEnd(n *logical.Limit) (rows int64, bounded bool) {
	return n.Count + n.Offset, n.Count >= 0 && n.Count <= math.MaxInt64-n.Offset
}

// pushLimit repeats a limit, without its offset, where fewer rows save work: in the branches of
// a union, and below a join that keeps every left row.
func pushLimit(node logical.Node) logical.Node {
	if n, ok := node.(*logical.Limit); ok {
		if rows, bounded := limitEnd(n); bounded {
			limitInputs(n.Input, rows)
		}
	}
	return node
}

func limitInputs(node logical.Node, rows int64) {
	var inputs []*logical.Node
	switch n := node.(type) {
	case *logical.Project:
		limitInputs(n.Input, rows)
	case *logical.SetOp:
		inputs = n.Inputs()
	case *logical.Join:
		if n.Kind == plan.LeftJoin || n.Kind == plan.MarkJoin || n.Kind == plan.SingleJoin {
			inputs = []*logical.Node{&n.Left}
		}
	}
	for _, input := range inputs {
		if !hasOneRow(*input) {
			limitInputs(*input, rows)
			*input = &logical.Limit{Input: *input, Count: rows}
		}
	}
}
