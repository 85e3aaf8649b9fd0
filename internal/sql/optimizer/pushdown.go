package optimizer

import (
	"slices"

	"github.com/braid/braid/internal/expr"
	"github.com/braid/braid/internal/sql/logical"
	"github.com/braid/braid/plan"
)

// pushDown moves each predicate as near to the scans as it may go. It does not enter the right side of a Dependent join.
func (o *optimizer) pushDown(root logical.Node) logical.Node {
	if o.hasJoins {
		o.narrowOuterJoins(root, nil)
	}
	return o.push(root, nil)
}

// push returns node filtered by terms, none of which is volatile. Terms keep their order, and go
// behind those that they meet on the way, so that a guard stays ahead of what it guards.
func (o *optimizer) push(node logical.Node, terms []*plan.Expr) logical.Node {
	if slices.ContainsFunc(terms, isConstant) {
		if _, terms = partition(terms, isTrue); slices.ContainsFunc(terms, isConstant) {
			return emptyLike(node)
		}
	}
	var stay []*plan.Expr
	switch n := node.(type) {
	case *logical.Scan:
		if len(terms) > 0 {
			n.Filter = plan.And(withoutRepeats(append(n.Filter.Conjuncts(), terms...))...)
		}
	case *logical.Filter:
		own, volatile := splitAtVolatile(n.Condition.Conjuncts())
		if len(volatile) == 0 {
			return o.push(n.Input, append(own, terms...))
		}
		free, guarded := partition(terms, isHarmless)
		return filtered(o.push(n.Input, append(own, free...)), withoutRepeats(append(volatile, guarded...)))
	case *logical.Join:
		return o.pushIntoJoin(n, terms)
	case *logical.Project:
		n.Input, stay = o.pushThrough(n.Input, terms, n.Columns, n.Values)
	case *logical.Aggregate:
		if len(n.Groups) == 0 {
			n.Input, stay = o.push(n.Input, nil), terms
		} else {
			n.Input, stay = o.pushThrough(n.Input, terms, n.GroupColumns, n.Groups)
		}
	case *logical.Window:
		keys, _ := partition(n.Partition, isColumn)
		n.Input, stay = o.pushCovered(n.Input, terms, columnsIn(keys...))
	case *logical.Unnest:
		n.Input, stay = o.pushCovered(n.Input, terms, outputOf(n.Input))
	case *logical.Sort:
		n.Input = o.push(n.Input, terms)
	case *logical.SetOp:
		for i, branch := range n.Branches {
			var renamed []*plan.Expr
			if len(terms) > 0 {
				renamed = mapped(terms, renaming(n.Columns, n.Sources[i]).Expr)
			}
			n.Branches[i] = o.push(branch, renamed)
		}
	default:
		for _, input := range node.Inputs() {
			*input = o.push(*input, nil)
		}
		stay = terms
	}
	if node = dropEmpty(node); isEmpty(node) {
		return node
	}
	return filtered(node, withoutRepeats(stay))
}

// splitAtVolatile keeps back the volatile terms, and those that can fail behind one.
func splitAtVolatile(terms []*plan.Expr) (free, kept []*plan.Expr) {
	for _, term := range terms {
		if expr.Volatile(term) || len(kept) > 0 && expr.CanFail(term) {
			kept = append(kept, term)
		} else {
			free = append(free, term)
		}
	}
	return free, kept
}

// pushCovered pushes into input the terms that read only the given columns, and returns the others too.
func (o *optimizer) pushCovered(input logical.Node, terms []*plan.Expr, columns columnSet) (logical.Node, []*plan.Expr) {
	down, stay := splitGuarded(terms, columns)
	return o.push(input, append(down, impliedByOrs(stay, columns)...)), stay
}

// splitGuarded picks the terms that read only the given columns, but not one that can fail behind a term that stays.
func splitGuarded(terms []*plan.Expr, columns columnSet) (down, stay []*plan.Expr) {
	for _, term := range terms {
		if columns.covers(term) && (len(stay) == 0 || !expr.CanFail(term)) {
			down = append(down, term)
		} else {
			stay = append(stay, term)
		}
	}
	return down, stay
}

// pushThrough pushes terms below the node that computes columns from values, and returns those that must stay above it.
func (o *optimizer) pushThrough(input logical.Node, terms []*plan.Expr, columns []logical.Column, values []*plan.Expr) (logical.Node, []*plan.Expr) {
	if len(terms) == 0 {
		return o.push(input, nil), nil
	}
	var repeatable columnSet
	read, below := columnsIn(terms...), substitution{}
	for i, c := range columns {
		if read.has(c.ID) && isSmall(values[i]) && !expr.Volatile(values[i]) {
			repeatable.add(c.ID)
			below[c.ID] = values[i]
		}
	}
	down, stay := splitGuarded(terms, repeatable)
	var rewritten []*plan.Expr
	for _, term := range append(down, impliedByOrs(stay, repeatable)...) {
		grown := simplify(below.apply(term))
		if isSmall(term) && !isSmall(grown) {
			stay = append(stay, term)
			continue
		}
		rewritten = append(rewritten, grown.Conjuncts()...)
	}
	return o.push(input, rewritten), stay
}
