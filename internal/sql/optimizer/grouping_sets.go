package optimizer

import (
	"slices"

	"github.com/braid/braid/internal/sql/logical"
	"github.com/braid/braid/internal/vector"
	"github.com/braid/braid/plan"
)

// expandGroupingSets makes a union of one aggregate for each set. They share their input which, if the
// calls decompose, is already grouped by all the keys.
func (o *optimizer) expandGroupingSets(n *logical.Aggregate) logical.Node {
	input, keys := n.Input, n.Groups
	var partials []logical.Column
	inLevels := o.enabled && len(n.Sets) > 1 && every(n.Calls, decomposes) && len(n.Groups) > 0
	if inLevels {
		finest := &logical.Aggregate{Input: input}
		keys = mapped(n.Groups, func(key *plan.Expr) *plan.Expr { return o.groupBy(finest, key).Ref() })
		partials = mapped(n.Calls, func(call plan.Aggregate) logical.Column { return o.addCall(finest, call) })
		input = finest
	}
	_, read := o.share(input, "grouping sets")
	union := &logical.SetOp{Columns: n.Output()}
	for number, set := range n.Sets {
		rows, renamed := read()
		grouped := &logical.Aggregate{Input: rows}
		branch := &logical.Project{Input: grouped}
		for i, key := range keys {
			if slices.Contains(set, i) {
				o.compute(branch, o.groupBy(grouped, renamed.Expr(key)).Ref())
			} else {
				o.compute(branch, nullOf(n.GroupColumns[i].Type))
			}
		}
		for i, call := range n.Calls {
			if inLevels {
				o.compute(branch, o.combine(grouped, call, renamed.Column(partials[i]).Ref()))
			} else {
				o.compute(branch, o.addCall(grouped, renamedCall(call, renamed)).Ref())
			}
		}
		o.compute(branch, plan.Constant(vector.IntValue(vector.Integer, int64(number))))
		if len(set)+len(n.Calls) == 0 {
			branch.Input = unitRow()
		}
		union.Branches, union.Sources = append(union.Branches, branch), append(union.Sources, slices.Clone(branch.Columns))
	}
	return union
}

func renamedCall(call plan.Aggregate, renamed logical.Renaming) plan.Aggregate {
	call.Args, call.Order = slices.Clone(call.Args), slices.Clone(call.Order)
	for _, place := range call.Exprs() {
		*place = renamed.Expr(*place)
	}
	return call
}
