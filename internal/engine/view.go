package engine

import (
	"reflect"
	"strings"

	"github.com/braid/braid/internal/catalog"
	"github.com/braid/braid/internal/sql/ast"
	"github.com/braid/braid/internal/sql/parser"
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
	if name.Schema != x.session.temp {
		x.settings.schema = name.Schema
	}
	q, err := x.binder.Query(s.Query)
	if err != nil {
		return err
	}
	if len(s.Columns) > len(q.Result) {
		return at(sqlerr.New(sqlerr.Syntax, "the view names %d columns, but its query gives only %d", len(s.Columns), len(q.Result)), s.Name)
	}
	view := &catalog.View{Text: strings.Clone(s.Text), Columns: s.Columns}
	// The view gets a tree of its own, since qualify changes it.
	if view.Query, err = parser.ParseQuery(view.Text); err != nil {
		return err
	}
	x.qualify(view.Query)
	_, err = x.publish(s.Create, catalog.Entry{Name: name, View: view})
	return err
}

// qualify writes the schema before the names of tables, so that a view means the same in every session.
func (x *execution) qualify(q *ast.Query) {
	var tables []*ast.TableName
	ctes := map[string]bool{}
	walkTree(reflect.ValueOf(q), func(node any) {
		switch node := node.(type) {
		case *ast.TableName:
			tables = append(tables, node)
		case *ast.CTE:
			ctes[strings.ToLower(node.Name)] = true
		}
	})
	for _, t := range tables {
		if t.Schema != "" || t.File || ctes[strings.ToLower(t.Name.Name)] {
			continue
		}
		if entry, found := x.lookup(x.snapshot, t.Name); found && entry.Schema != x.session.temp {
			t.Catalog, t.Schema = databaseName, entry.Schema
		}
	}
}

// walkTree visits each pointer in a syntax tree.
func walkTree(v reflect.Value, visit func(node any)) {
	switch v.Kind() {
	case reflect.Pointer:
		if !v.IsNil() && v.CanInterface() {
			visit(v.Interface())
			walkTree(v.Elem(), visit)
		}
	case reflect.Interface:
		walkTree(v.Elem(), visit)
	case reflect.Slice:
		for i := range v.Len() {
			walkTree(v.Index(i), visit)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			walkTree(v.Field(i), visit)
		}
	}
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
