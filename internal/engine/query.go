package engine

import (
	"context"
	"math/rand/v2"

	"github.com/braid/braid/internal/sql/ast"
	"github.com/braid/braid/internal/sql/logical"
	"github.com/braid/braid/internal/sql/lower"
	"github.com/braid/braid/internal/sql/optimizer"
	"github.com/braid/braid/internal/vector"
	"github.com/braid/braid/plan"
	"github.com/braid/braid/sqlerr"
)

func (x *execution) query(tree *ast.Query) (*Result, error) {
	q, err := x.bind(tree)
	if err != nil {
		return nil, err
	}
	if x.settings.resultsLocation != "" && x.explanation == nil && !x.readsResults {
		if q, err = x.storeResult(q); err != nil {
			return nil, err
		}
	}
	p, err := x.planQuery(q)
	if err != nil {
		return nil, err
	}
	if x.explanation != nil {
		return done(x.runPlan(p, func(*vector.Batch) error { return nil }))
	}
	result := pending(p)
	if x.db.members != nil && readsSharedStorage(p) {
		result.replan = x.replanner(tree)
	}
	return result, nil
}

func (x *execution) bind(tree *ast.Query) (*logical.Query, error) {
	if x.build != nil {
		return x.build(Planner{x})
	}
	describe, isDescribe := tree.Body.(*ast.Describe)
	x.describing = isDescribe && describe.Table != nil && isBare(tree)
	return x.binder.Query(tree)
}

// distinctTexts is the binder's way to the values that name a PIVOT's columns. It runs under EXPLAIN too.
func (x *execution) distinctTexts(q *logical.Query, most int) (texts []string, _ error) {
	p, err := x.planQuery(q)
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	_, err = x.db.gateway().Run(x.ctx, p, func(b *vector.Batch) error {
		for row := 0; row < b.Len && len(texts) <= most; row++ {
			if value := b.Columns[0].Value(row); !value.Null && !seen[value.Text] {
				texts, seen[value.Text] = append(texts, value.Text), true
			}
		}
		return nil
	})
	return texts, err
}

// scanOf returns the query that reads all of a table.
func scanOf(table logical.Table) *logical.Query {
	scan, ids := &logical.Scan{Table: table}, new(logical.IDs)
	for i, f := range table.Fields() {
		scan.Columns, scan.Fields = append(scan.Columns, ids.New(f.Name, f.Type)), append(scan.Fields, i)
	}
	return &logical.Query{Root: scan, Result: append([]logical.Column(nil), scan.Columns...), IDs: ids}
}

func (x *execution) planQuery(q *logical.Query) (*plan.PhysicalPlan, error) {
	return x.planWith(q, func(o lower.Options) (*plan.PhysicalPlan, error) { return lower.Query(q, o) })
}

func (x *execution) planWith(q *logical.Query, lowering func(lower.Options) (*plan.PhysicalPlan, error)) (*plan.PhysicalPlan, error) {
	s := &x.settings
	if err := optimizer.Optimize(q, optimizer.Options{Disabled: s.optimizerOff, Canceled: x.canceled}); err != nil {
		return nil, err
	}
	p, err := lowering(lower.Options{Nodes: x.db.nodes(), Distribution: s.joinDistribution})
	if err != nil {
		return nil, err
	}
	p.Settings = x.planSettings()
	return p, nil
}

func (x *execution) canceled() error {
	if x.ctx.Err() == nil {
		return nil
	}
	return sqlerr.From(context.Cause(x.ctx))
}

// planSettings is the part of the settings that travels with a plan.
func (x *execution) planSettings() plan.Settings {
	s := &x.settings
	p := plan.Settings{Seed: s.hashSeed, BatchSize: s.batchSize, Workers: s.threads, ForceSpill: s.forceSpill, SpillLimit: s.spillLimit}
	if !s.fixedSeed {
		p.Seed = rand.Uint64()
	}
	if s.joinStrategy != "auto" {
		p.JoinStrategy = s.joinStrategy
	}
	if s.groupStrategy != "auto" {
		p.GroupStrategy = s.groupStrategy
	}
	if dir := x.db.tempDir.Load(); dir != nil {
		p.TempDir = *dir
	}
	return p
}

// runPlan runs a plan to its end. Under EXPLAIN, the statement's first plan is the one that is shown.
func (x *execution) runPlan(p *plan.PhysicalPlan, emit func(*vector.Batch) error) (err error) {
	e := x.explanation
	if e == nil || e.physical != nil {
		_, err = x.db.gateway().Run(x.ctx, p, emit)
		return err
	}
	if e.physical, p.Settings.Analyze = p, e.analyze; !e.analyze {
		return errExplained
	}
	e.profile, err = x.db.gateway().Run(x.ctx, p, emit)
	return err
}

// runWrite sends a query's rows to a sink, and gives the Writers' reports to collect.
func (x *execution) runWrite(q *logical.Query, sink plan.SinkSpec, where lower.Placement, collect func(*vector.Batch) error) error {
	p, err := x.planWith(q, func(o lower.Options) (*plan.PhysicalPlan, error) { return lower.Write(q, sink, where, o) })
	if err != nil {
		return err
	}
	return x.runPlan(p, collect)
}
