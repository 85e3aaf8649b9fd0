package optimizer

import (
	"github.com/braid/braid/internal/sql/logical"
	"github.com/braid/braid/plan"
)

// restoreCondition moves a join's Keys into On, where the rules look for them.
func restoreCondition(n *logical.Join) {
	terms := mapped(n.Keys, func(key plan.JoinKey) *plan.Expr {
		if key.NullSafe {
			return plan.Predicate(plan.OpNotDistinct, key.Left, key.Right)
		}
		return plan.Predicate(plan.OpEqual, key.Left, key.Right)
	})
	n.Keys, n.On = nil, plan.And(append(terms, n.On)...)
}

// extractKeys moves the equalities between a join's sides from On into Keys.
func extractKeys(node logical.Node) logical.Node {
	n, ok := node.(*logical.Join)
	if !ok {
		return node
	}
	left := outputOf(n.Left)
	var rest []*plan.Expr
	for _, term := range n.On.Conjuncts() {
		if a, b, ok := sides(term, left); ok {
			n.Keys = append(n.Keys, plan.JoinKey{Left: a, Right: b, NullSafe: term.Op == plan.OpNotDistinct})
		} else {
			rest = append(rest, term)
		}
	}
	n.On = plan.And(rest...)
	if n.Test != nil && n.Test.Op == plan.OpEqual {
		n.Test = orientTest(n.Test, left)
	}
	return n
}

// orientTest makes sure that a Test which looks like one equality can be run as a hash key.
func orientTest(test *plan.Expr, left columnSet) *plan.Expr {
	switch a, b := test.Args[0], test.Args[1]; {
	case left.covers(a) && !left.touches(b):
		return test
	case left.covers(b) && !left.touches(a):
		return plan.Predicate(plan.OpEqual, b, a)
	}
	return plan.Predicate(plan.OpAnd, test, boolean(true))
}
