package engine

import (
	"context"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/braid/braid/internal/catalog"
	"github.com/braid/braid/internal/sql/ast"
	"github.com/braid/braid/internal/vector"
	"github.com/braid/braid/sqlerr"
)

// RegisterArrow makes record batches a read-only table on the gateway, in place of any table of that name.
func (s *Session) RegisterArrow(name string, schema *arrow.Schema, records []arrow.RecordBatch) error {
	return s.with(context.Background(), func(x *execution) error {
		d, err := definitionOf(schema, records)
		if err != nil {
			return err
		}
		t := catalog.NewTable(name, d)
		t.Borrowed = true
		w, err := x.db.catalog.Borrow(t, x.db.ids[0], x.db.stores[0], records)
		if err != nil {
			return err
		}
		entry := catalog.Entry{Name: catalog.Name{Schema: x.settings.schema, Name: name}, Table: t.With(w)}
		// The name stands in no text, so an error gets no place.
		if _, err = x.publish(ast.Create{Name: ast.Name{Offset: -1}, OrReplace: true}, entry); err != nil {
			x.db.catalog.Abandon(w, x.db.ids[:1])
		}
		return err
	})
}

func definitionOf(schema *arrow.Schema, records []arrow.RecordBatch) (*catalog.Definition, error) {
	fields, err := vector.FieldsOf(schema)
	if err != nil {
		return nil, err
	}
	if len(fields) == 0 {
		return nil, sqlerr.New(sqlerr.InvalidParameter, "a table needs at least one column")
	}
	for i, rec := range records {
		if !rec.Schema().Equal(schema) {
			return nil, sqlerr.New(sqlerr.TypeMismatch, "batch %d has another schema than its table", i)
		}
	}
	d, seen := &catalog.Definition{}, map[string]bool{}
	for _, field := range fields {
		if seen[strings.ToLower(field.Name)] {
			return nil, duplicateColumn(field.Name)
		}
		d.Columns, seen[strings.ToLower(field.Name)] = append(d.Columns, catalog.Column{Field: field}), true
	}
	return d, nil
}
