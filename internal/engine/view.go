package engine

import (
	"github.com/braid/braid/internal/catalog"
	"github.com/braid/braid/internal/sql/ast"
	"github.com/braid/braid/sqlerr"
)

func (x *execution) createView(s *ast.CreateView) error {
	name, err := x.newName(s.Create)
	if err != nil {
		return err
	}
	if free, err := x.mayCreate(x.snapshot, s.Create, name, "view"); !free {
		return err
	}
	q, err := x.inside(catalog.Entry{Name: name}).binder.Query(s.Query)
	if err != nil {
		return err
	}
	if len(s.Columns) > len(q.Result) {
		return at(sqlerr.New(sqlerr.Syntax, "the view names %d columns, but its query gives only %d", len(s.Columns), len(q.Result)), s.Name)
	}
	_, err = x.publish(s.Create, catalog.Entry{Name: name, View: &catalog.View{Query: s.Query, Text: s.Text, Columns: s.Columns}})
	return err
}

// inside returns the catalog in which the names of a view are found: its own schema comes first.
func (x *execution) inside(view catalog.Entry) *execution {
	inner := *x
	if inner.binder.Catalog = &inner; view.Schema != x.session.temp {
		inner.settings.schema = view.Schema
	}
	return &inner
}

// viewColumns binds a view to learn its columns.
func (x *execution) viewColumns(view *catalog.View) ([]catalog.Column, error) {
	q, err := x.binder.Query(view.Query)
	if err != nil {
		return nil, err
	}
	var columns []catalog.Column
	for _, field := range distinctFields(q.Result, view.Columns) {
		columns = append(columns, catalog.Column{Field: field})
	}
	return columns, nil
}
