package ast

// Rewrite returns e with subexpressions replaced, from the top down. Where replace returns nil, the
// subexpression's operands are visited. Only nodes above a change are copied, and subqueries are not entered.
func Rewrite(e Expr, replace func(Expr) Expr) Expr {
	if e == nil {
		return nil
	}
	if replaced := replace(e); replaced != nil {
		return replaced
	}
	r := rewriter{replace: replace}
	switch e := e.(type) {
	case *Unary:
		if x := r.one(e.X); r.changed {
			return &Unary{e.Offset, e.Op, x}
		}
	case *Binary:
		if left, right := r.one(e.Left), r.one(e.Right); r.changed {
			return &Binary{e.Offset, e.Op, left, right}
		}
	case *Logic:
		if args := r.all(e.Args); r.changed {
			return &Logic{e.Offset, e.Or, args}
		}
	case *IsNull:
		if x := r.one(e.X); r.changed {
			return &IsNull{e.Offset, x, e.Not}
		}
	case *Between:
		if x, low, high := r.one(e.X), r.one(e.Low), r.one(e.High); r.changed {
			return &Between{e.Offset, x, low, high}
		}
	case *In:
		if x, list := r.one(e.X), r.all(e.List); r.changed {
			return &In{e.Offset, x, list}
		}
	case *Subquery:
		if x := r.one(e.X); r.changed {
			return &Subquery{e.Offset, e.Kind, x, e.Op, e.Query}
		}
	case *Case:
		whens := make([]When, len(e.Whens))
		for i, w := range e.Whens {
			whens[i] = When{r.one(w.If), r.one(w.Then)}
		}
		if operand, otherwise := r.one(e.Operand), r.one(e.Else); r.changed {
			return &Case{e.Offset, operand, whens, otherwise}
		}
	case *Cast:
		if x := r.one(e.X); r.changed {
			return &Cast{e.Offset, x, e.Type, e.Try}
		}
	case *Call:
		if args, order, filter, over := r.all(e.Args), r.orders(e.OrderBy), r.one(e.Filter), r.window(e.Over); r.changed {
			c := *e
			c.Args, c.OrderBy, c.Filter, c.Over = args, order, filter, over
			return &c
		}
	case *Index:
		if x, at := r.one(e.X), r.one(e.At); r.changed {
			return &Index{e.Offset, x, at}
		}
	case *Slice:
		if x, from, to, step := r.one(e.X), r.one(e.From), r.one(e.To), r.one(e.Step); r.changed {
			return &Slice{e.Offset, x, from, to, step}
		}
	case *Field:
		if x := r.one(e.X); r.changed {
			return &Field{e.Offset, x, e.Name}
		}
	case *Lambda:
		if body := r.one(e.Body); r.changed {
			return &Lambda{e.Offset, e.Params, body}
		}
	}
	return e
}

type rewriter struct {
	replace func(Expr) Expr
	changed bool
}

func (r *rewriter) one(e Expr) Expr {
	out := Rewrite(e, r.replace)
	r.changed = r.changed || out != e
	return out
}

func (r *rewriter) all(list []Expr) []Expr {
	out := list
	for i, e := range list {
		if x := r.one(e); x != e {
			if &out[0] == &list[0] {
				out = append([]Expr(nil), list...)
			}
			out[i] = x
		}
	}
	return out
}

func (r *rewriter) orders(list []Order) []Order {
	out := append([]Order(nil), list...)
	for i := range out {
		out[i].Expr = r.one(out[i].Expr)
	}
	return out
}

func (r *rewriter) window(w *Window) *Window {
	if w == nil {
		return nil
	}
	return &Window{w.Offset, w.Base, r.all(w.PartitionBy), r.orders(w.OrderBy), w.Frame}
}
