package engine

import (
	"strings"

	"github.com/braid/braid/internal/catalog"
	"github.com/braid/braid/internal/sql/logical"
	"github.com/braid/braid/internal/vector"
)

// listing is a table that describes the database. A cell that is not set is NULL.
type listing struct {
	fields []vector.Field
	rows   [][]vector.Value
}

// newListing returns a listing of VARCHAR columns, except for those in types.
func newListing(names string, types map[string]vector.Type) *listing {
	l := &listing{}
	for name := range strings.FieldsSeq(names) {
		t, found := types[name]
		if !found {
			t = vector.Varchar
		}
		l.fields = append(l.fields, vector.Field{Name: name, Type: t})
	}
	return l
}

// add appends a row from a string, an int, a bool, a []string or nil for each column.
func (l *listing) add(cells ...any) {
	row := make([]vector.Value, len(l.fields))
	for i, field := range l.fields {
		row[i].Type = field.Type
		switch cell := cells[i].(type) {
		case string:
			row[i].Text = cell
		case int:
			row[i].Int = vector.Int128Of(int64(cell))
		case bool:
			row[i] = vector.BoolValue(cell)
		case []string:
			for _, item := range cell {
				row[i].Items = append(row[i].Items, vector.TextValue(item))
			}
		default:
			row[i].Null = true
		}
	}
	l.rows = append(l.rows, row)
}

func (l *listing) table(name string) logical.Table { return catalog.Values(name, l.fields, l.rows) }

func nullIfEmpty(s string) any {
	if s == "" {
		return nil
	}
	return s
}

func yesNo(yes bool) string {
	if yes {
		return "YES"
	}
	return "NO"
}
