package engine

import (
	"errors"
	"slices"

	"github.com/braid/braid/internal/sql/ast"
	"github.com/braid/braid/internal/vector"
	"github.com/braid/braid/plan"
	"github.com/braid/braid/sqlerr"
)

// explanation catches the plan of a statement, which takes its usual way up to the point of running it.
type explanation struct {
	analyze  bool
	physical *plan.PhysicalPlan
	profile  *plan.Profile
}

// errExplained stops a statement that is only to be shown.
var errExplained = errors.New("the statement was explained and not run")

func (x *execution) explain(s *ast.Explain) (*Result, error) {
	if !slices.Contains([]string{"", "text", "json", "html", "dot"}, s.Format) {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "EXPLAIN (FORMAT %s) is not supported; use text, json, html or dot", s.Format).At(s.Start)
	}
	e, script := &explanation{analyze: s.Analyze}, x.script
	x.explanation = e
	if err := x.checkExplainable(s.Statement); err != nil {
		return nil, err
	}
	if _, err := x.dispatch(s.Statement); err != nil && (e.analyze || e.physical == nil) {
		return nil, err
	}
	if e.physical == nil {
		return nil, sqlerr.New(sqlerr.InvalidParameter, "the statement has nothing to do, so it has no plan").At(s.Statement.Origin().Start)
	}
	render := e.physical.Text
	switch s.Format {
	case "json":
		render = e.physical.JSON
	case "dot":
		render = e.physical.Dot
	case "html":
		source := s.Statement.Origin()
		render = func(profile *plan.Profile) string { return e.physical.HTML(profile, script[source.Start:source.End]) }
	}
	r := listed([]vector.Field{{Name: "plan", Type: vector.Varchar}}, [][]vector.Value{{vector.TextValue(render(e.profile))}})
	r.Document = true
	return r, nil
}

// checkExplainable keeps a statement without a plan from taking effect under EXPLAIN.
func (x *execution) checkExplainable(tree ast.Statement) error {
	if x.explanation == nil {
		return nil
	}
	switch s := tree.(type) {
	case *ast.QueryStatement, *ast.Insert, *ast.Update, *ast.Delete, *ast.CopyTo, *ast.CopyFrom, *ast.Execute:
		return nil
	case *ast.CreateTable:
		if s.Query != nil && !s.NoData {
			return nil
		}
	}
	return sqlerr.Unsupported("EXPLAIN of a statement that neither reads nor writes rows")
}
