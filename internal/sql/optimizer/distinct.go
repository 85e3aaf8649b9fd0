package optimizer

import (
	"github.com/braid/braid/internal/aggregate"
	"github.com/braid/braid/internal/expr"
	"github.com/braid/braid/internal/sql/logical"
	"github.com/braid/braid/plan"
)

// splitDistinct runs DISTINCT calls of one argument in two levels: the lower one groups by that argument too.
func (o *optimizer) splitDistinct(node logical.Node) logical.Node {
	n, ok := node.(*logical.Aggregate)
	if !ok {
		return node
	}
	var argument *plan.Expr
	for i, call := range n.Calls {
		if decomposes(call) {
			n.Calls[i].Distinct = false // it makes no difference to min and max
			continue
		}
		if !call.Distinct || len(call.Args) != 1 || call.Filter != nil || len(call.Order) > 0 || !aggregate.IgnoresOrder(call.Name) ||
			expr.Volatile(call.Args[0]) || argument != nil && !argument.Equal(call.Args[0]) {
			return n
		}
		argument = call.Args[0]
	}
	if argument == nil {
		return n
	}
	lower := &logical.Aggregate{Input: n.Input, Groups: n.Groups, GroupColumns: o.fresh(n.GroupColumns)}
	upper := &logical.Aggregate{Input: lower, Groups: refs(lower.GroupColumns), GroupColumns: n.GroupColumns}
	value, result := o.groupBy(lower, argument).Ref(), passing(upper, n.GroupColumns)
	for i, call := range n.Calls {
		if call.Distinct {
			call.Distinct, call.Args = false, []*plan.Expr{value}
			define(result, n.CallColumns[i], o.addCall(upper, call).Ref())
		} else {
			define(result, n.CallColumns[i], o.combine(upper, call, o.addCall(lower, call).Ref()))
		}
	}
	return result
}
