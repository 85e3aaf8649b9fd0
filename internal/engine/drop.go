package engine

import (
	"cmp"
	"strings"

	"github.com/braid/braid/internal/catalog"
	"github.com/braid/braid/internal/sql/ast"
	"github.com/braid/braid/sqlerr"
)

func (x *execution) drop(s *ast.Drop) error {
	dropOne := x.dropEntry
	switch s.Kind {
	case "branch":
		return at(x.dropBranch(s), s.Names[0])
	case "index":
		return x.dropIndex(s)
	case "schema":
		dropOne = x.dropSchema
	}
	var inMemory []ast.Name
	for _, n := range s.Names {
		if dropped, err := x.dropFromWarehouse(s, n); err != nil {
			return at(err, n)
		} else if !dropped {
			inMemory = append(inMemory, n)
		}
	}
	return x.db.catalog.Commit(func(change *catalog.Change) error {
		for _, n := range inMemory {
			if err := dropOne(change, s, n); err != nil {
				return at(err, n)
			}
		}
		return nil
	})
}

// dropFromWarehouse also asks the access hook about a name in memory.
func (x *execution) dropFromWarehouse(s *ast.Drop, n ast.Name) (dropped bool, err error) {
	if s.Kind == "schema" {
		return x.dropStoredSchema(s, n)
	}
	e, err := x.stored(n, "", true)
	switch {
	case err != nil || e == nil:
		return false, cmp.Or(err, x.allowAll(n))
	case e.Kind() != s.Kind:
		return false, sqlerr.New(sqlerr.TypeMismatch, "%q is a %s; use DROP %s", n.Name, e.Kind(), strings.ToUpper(e.Kind()))
	}
	return true, x.dropStored(e)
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
