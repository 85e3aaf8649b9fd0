package function

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/braid/braid/internal/cast"
	"github.com/braid/braid/internal/foreign"
	"github.com/braid/braid/internal/vector"
	"github.com/braid/braid/plan"
	"github.com/braid/braid/sqlerr"
)

// Prototype is what a scalar or aggregate function of an embedder takes and gives.
type Prototype struct {
	Name   string
	Args   []vector.Type
	Result vector.Type
	Handle string // its name in plans
}

// Bind casts the arguments of a call.
func (p *Prototype) Bind(args []*plan.Expr) (bound []*plan.Expr, err error) {
	fits := slices.EqualFunc(args, p.Args, func(arg *plan.Expr, t vector.Type) bool { return arg.Type.Equal(t) || cast.Cost(arg, t) >= 0 })
	if !fits {
		return nil, sqlerr.New(sqlerr.UndefinedFunction, "no function matches %s; cast the arguments to suit %s", p.spelledWith(plan.TypesOf(args)), p.spelledWith(p.Args))
	}
	bound = make([]*plan.Expr, len(args))
	for i, arg := range args {
		if bound[i], err = cast.To(arg, p.Args[i]); err != nil {
			return nil, err
		}
	}
	return bound, nil
}

func (p *Prototype) spelledWith(types []vector.Type) string {
	names := make([]string, len(types))
	for i, t := range types {
		names[i] = t.String()
	}
	return p.Name + "(" + strings.Join(names, ", ") + ")"
}

// Call runs some of the function's code.
func (p *Prototype) Call(code func() error) error { return foreign.Call("function", p.Name, code) }

// Fill makes out n blank results, lets the function's code set them, and checks what that left.
func (p *Prototype) Fill(out *vector.Vector, n int, code func() error) error {
	if p.Result.IsNested() {
		out.SetConst(vector.NullValue(p.Result), n)
	} else {
		out.Alloc(p.Result, p.Result.Layout(), n)
		clear(out.Data)
	}
	return p.Call(func() error {
		if err := code(); err != nil {
			return err
		}
		if out.Len != n || !out.Type.Equal(p.Result) {
			return sqlerr.New(sqlerr.TypeMismatch, "it gave %d rows of %s in place of %d of %s", out.Len, out.Type, n, p.Result)
		}
		for row := 0; row < n && p.Result.Kind == vector.KindVarchar; row++ {
			if !out.IsNull(row) && !utf8.Valid(vector.Values[vector.Str](out)[out.Position(row)].Bytes()) {
				return sqlerr.New(sqlerr.InvalidText, "it gave a VARCHAR that is not valid UTF-8; declare the result a BLOB")
			}
		}
		return nil
	})
}

// Custom is a scalar function of an embedder.
type Custom struct {
	Prototype
	Volatile, SeesNulls bool
	Eval                func(out *vector.Vector, args []*vector.Vector) error
}

// Resolve returns a call of the function.
func (f *Custom) Resolve(args []*plan.Expr) (*plan.Expr, error) {
	bound, err := f.Bind(args)
	if err != nil {
		return nil, err
	}
	return &plan.Expr{Op: plan.OpCall, Name: f.Handle, Type: f.Result, Args: bound}, nil
}

// customOverload returns nil unless the name is a handle.
func customOverload(name string) *overload {
	if !foreign.IsHandle(name) {
		return nil
	}
	f, found := foreign.Find[*Custom](name)
	if !found {
		return &overload{run: func(c *state) { c.err = foreign.Missing(name) }}
	}
	return &overload{traits: Traits{SeesNulls: f.SeesNulls, Volatile: f.Volatile, Cost: 20}, run: func(c *state) {
		for _, arg := range c.args {
			arg.Flatten()
		}
		c.err = f.Fill(c.out, c.n, func() error { return f.Eval(c.out, c.args) })
	}}
}
