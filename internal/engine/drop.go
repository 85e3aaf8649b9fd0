package engine

import (
	"strings"

	"github.com/braid/braid/internal/catalog"
	"github.com/braid/braid/internal/sql/ast"
	"github.com/braid/braid/sqlerr"
)

func (x *execution) drop(s *ast.Drop) error {
	dropOne := x.dropEntry
	switch s.Kind {
	case "branch":
		return sqlerr.Unsupported("DROP BRANCH").At(s.Start)
	case "schema":
		dropOne = x.dropSchema
	}
	return x.db.catalog.Commit(func(change *catalog.Change) error {
		for _, n := range s.Names {
			if err := dropOne(change, s, n); err != nil {
				return at(err, n)
			}
		}
		return nil
	})
}

func (x *execution) dropEntry(change *catalog.Change, s *ast.Drop, n ast.Name) error {
	entry, found := x.lookup(&change.Snapshot, n)
	switch {
	case !found && !s.IfExists:
		return x.notFound(s.Kind, n)
	case !found:
	case entry.Kind() != s.Kind:
		return sqlerr.New(sqlerr.TypeMismatch, "%q is a %s; use DROP %s", n.Name, entry.Kind(), strings.ToUpper(entry.Kind()))
	default:
		change.Remove(entry.Name)
	}
	return nil
}

func (x *execution) dropSchema(change *catalog.Change, s *ast.Drop, n ast.Name) error {
	name, err := schemaName(n)
	if err != nil {
		return err
	}
	_, exists := change.Schema(name)
	switch entries := change.Entries(name); {
	case strings.EqualFold(name, catalog.DefaultSchema) || strings.EqualFold(name, informationSchema):
		return sqlerr.New(sqlerr.DependentObjects, "the schema %q is built in and cannot be dropped", name)
	case !exists && !s.IfExists:
		return x.noSchema(name)
	case len(entries) > 0 && !s.Cascade:
		return sqlerr.New(sqlerr.DependentObjects, "the schema %q still holds the %s %q; drop that first, or use CASCADE", name, entries[0].Kind(), entries[0].Name.Name)
	}
	change.RemoveSchema(name)
	return nil
}
