package optimizer

import (
	"github.com/braid/braid/internal/sql/logical"
	"github.com/braid/braid/plan"
)

// narrowQuantified keeps ANY and ALL from comparing every row with every row of the subquery.
// Only the extremes of a subquery's values matter to an inequality, and whether one of them is NULL.
func (o *optimizer) narrowQuantified(n *logical.Join) {
	if n.Kind != plan.MarkJoin || n.Test == nil || n.On != nil || n.Dependent || !isComparison(n.Test) || n.Test.Op == plan.OpEqual {
		return
	}
	right, op := outputOf(n.Right), n.Test.Op
	x, y := n.Test.Args[0], n.Test.Args[1]
	if right.touches(x) {
		x, y, op = y, x, mirrors[op]
	}
	if right.touches(x) || !right.covers(y) || !isHarmless(y) || isVolatile(n) {
		return
	}
	extremes := &logical.Aggregate{Input: n.Right}
	o.groupBy(extremes, plan.Predicate(plan.OpIsNull, y))
	var tests []*plan.Expr
	if op != plan.OpGreater && op != plan.OpGreaterEqual {
		tests = append(tests, plan.Predicate(op, x, o.addCall(extremes, o.resolve("max", y)).Ref()))
	}
	if op != plan.OpLess && op != plan.OpLessEqual {
		tests = append(tests, plan.Predicate(op, x, o.addCall(extremes, o.resolve("min", y)).Ref()))
	}
	n.Right, n.Test = extremes, anyOf(tests)
}

// keyRowTest makes the equalities of (a, b) IN (subquery) a join's keys, where no NULL can make one of them unknown.
func keyRowTest(node logical.Node) logical.Node {
	if n, ok := node.(*logical.Join); ok && n.Kind == plan.MarkJoin && n.Test != nil && n.Test.Op == plan.OpAnd && isTwoValued(n) {
		n.On, n.Test = plan.And(n.On, n.Test), nil
	}
	return node
}
