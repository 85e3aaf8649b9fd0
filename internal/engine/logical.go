package engine

import (
	"context"
	"strings"

	"github.com/braid/braid/internal/sql/logical"
	"github.com/braid/braid/sqlerr"
	"github.com/braid/braid/vector"
)

// RunLogical is Run for a query that another planner made. The query is optimized as one of SQL is.
func (s *Session) RunLogical(ctx context.Context, build func(Planner) (*logical.Query, error)) (*Result, error) {
	var result *Result
	err := s.with(ctx, func(x *execution) error {
		q, err := build(Planner{x})
		if err != nil {
			return err
		}
		p, err := x.planQuery(q)
		if err != nil {
			return err
		}
		result = &Result{Kind: Rows, physical: p, db: s.db, ctx: ctx, snapshot: x.snapshot}
		x.snapshot = nil
		for i, t := range p.ResultTypes {
			result.Fields = append(result.Fields, vector.Field{Name: p.ResultColumns[i], Type: t})
		}
		return nil
	})
	return result, err
}

// NamedTable finds a table by the parts of its name.
func (p Planner) NamedTable(parts []string) (logical.Table, error) {
	if len(parts) < 1 || len(parts) > 3 {
		return nil, sqlerr.New(sqlerr.InvalidParameter, "a table's name has one to three parts, not %d", len(parts))
	}
	relation, err := p.x.Relation(parts, nil)
	if err == nil && relation.View != nil {
		err = sqlerr.Unsupported("reading the view %q without SQL", strings.Join(parts, "."))
	}
	return relation.Table, err
}

// Files is what a function such as read_parquet makes of some patterns.
func (p Planner) Files(function string, patterns []string) (logical.Table, error) {
	list := vector.Value{Type: vector.ListOf(vector.Varchar)}
	for _, pattern := range patterns {
		list.Items = append(list.Items, vector.TextValue(pattern))
	}
	return p.x.TableFunction(function, []vector.Value{list}, nil)
}
