package engine

import (
	"slices"
	"strings"

	"github.com/braid/braid/internal/catalog"
	"github.com/braid/braid/internal/sql/ast"
	"github.com/braid/braid/sqlerr"
)

// An index is only a name: scans skip blocks by their ranges instead. A UNIQUE one is also a constraint.

func (x *execution) createIndex(s *ast.CreateIndex) error {
	if e, err := x.stored(s.Table, "", true); e != nil && err == nil {
		return at(sqlerr.Unsupported("an index on a table of the warehouse"), s.Table)
	}
	entry, err := x.writable(s.Table)
	if err != nil {
		return err
	}
	if _, taken := x.indexed(entry.Schema, s.Name.Name); taken && s.IfNotExists {
		return nil
	} else if taken {
		return at(sqlerr.New(sqlerr.DuplicateObject, "an index named %q already exists", s.Name.Name), s.Name)
	}
	return x.exclusively(entry, func(t *catalog.Table) error {
		d, key := *t.Definition, catalog.Key{Index: s.Name.Name}
		for _, e := range s.Keys {
			if _, err := x.binder.Over(e, t.Fields()); err != nil {
				return err
			}
			if c, plain := e.(*ast.Column); plain && len(c.Parts) == 1 && d.Position(c.Parts[0]) >= 0 {
				key.Columns = append(key.Columns, d.Position(c.Parts[0]))
			} else if s.Unique {
				return at(sqlerr.Unsupported("a UNIQUE index on an expression"), e)
			}
		}
		if d.Indexes = append(slices.Clip(d.Indexes), key.Index); s.Unique {
			if err := x.checkKeys(t.Redefined(t.Name(), &catalog.Definition{Columns: d.Columns, Keys: []catalog.Key{key}}), t); err != nil {
				return err
			}
			d.Keys = append(slices.Clip(d.Keys), key)
		}
		return x.db.catalog.Replace(entry.Name, t, t.Redefined(t.Name(), &d))
	})
}

// indexed returns the table of a schema that has an index.
func (x *execution) indexed(schema, index string) (catalog.Entry, bool) {
	for _, entry := range x.snapshot.Entries(schema) {
		if entry.Table != nil && slices.ContainsFunc(entry.Table.Definition.Indexes, isNamed(index)) {
			return entry, true
		}
	}
	return catalog.Entry{}, false
}

func isNamed(name string) func(string) bool {
	return func(other string) bool { return strings.EqualFold(name, other) }
}

func (x *execution) dropIndex(s *ast.Drop) error {
	n := s.Names[0]
	if len(s.Names) > 1 {
		return at(sqlerr.Unsupported("dropping several indexes at once"), n)
	}
	schemas, err := x.searched(n)
	if err != nil {
		return at(err, n)
	}
	for _, schema := range schemas {
		if entry, found := x.indexed(schema, n.Name); found {
			return x.exclusively(entry, func(t *catalog.Table) error {
				d := *t.Definition
				d.Indexes = slices.DeleteFunc(slices.Clone(d.Indexes), isNamed(n.Name))
				d.Keys = slices.DeleteFunc(slices.Clone(d.Keys), func(k catalog.Key) bool { return strings.EqualFold(k.Index, n.Name) })
				return x.db.catalog.Replace(entry.Name, t, t.Redefined(t.Name(), &d))
			})
		}
	}
	if s.IfExists {
		return nil
	}
	return at(sqlerr.New(sqlerr.UndefinedObject, "the index %q does not exist", n.Name), n)
}
