package engine

import (
	"context"
	"slices"

	"github.com/braid/braid/internal/catalog"
	"github.com/braid/braid/internal/sql/ast"
	"github.com/braid/braid/internal/vector"
	"github.com/braid/braid/plan"
	"github.com/braid/braid/sqlerr"
)

// readsSharedStorage reports whether a plan reads files, and no rows that only one node has.
func readsSharedStorage(p *plan.PhysicalPlan) (files bool) {
	for i := range p.Processors {
		if reader, ok := p.Processors[i].Core.(plan.TableReader); ok {
			stored, generated := catalog.Describes(reader.Source)
			if stored {
				return false
			}
			files = files || !generated
		}
	}
	return files
}

// replanner returns a function that plans a query anew, with the same Snapshot, over the nodes that are live by then.
func (x *execution) replanner(tree *ast.Query) func(context.Context) (*plan.PhysicalPlan, error) {
	again := *x
	again.binder.Catalog = &again
	return func(ctx context.Context) (*plan.PhysicalPlan, error) {
		again.ctx = ctx
		q, err := again.bind(tree)
		if err != nil {
			return nil, err
		}
		return again.planQuery(q)
	}
}

// run runs the query, and again if it has lost a node before its first row and can do without.
func (r *Result) run(ctx context.Context, emit func(*vector.Batch) error) error {
	defer watchCancel(ctx)()
	const retries = 2
	p, emitted := r.physical, false
	for attempt := 0; ; attempt++ {
		_, err := r.db.gateway().Run(ctx, p, func(b *vector.Batch) error {
			if b.Len == 0 {
				return nil
			}
			emitted = true
			return emit(b)
		})
		if err == nil || emitted || r.replan == nil || attempt == retries || sqlerr.From(err).Code != sqlerr.ConnectionFailure {
			return err
		}
		r.db.members.Refresh(ctx)
		next, failure := r.replan(ctx)
		if failure != nil || !slices.EqualFunc(next.ResultTypes, p.ResultTypes, vector.Type.Equal) {
			return err
		}
		p = next
	}
}
