package engine

import (
	"cmp"
	"slices"
	"strings"

	"github.com/braid/braid/internal/catalog"
	"github.com/braid/braid/internal/sql/ast"
	"github.com/braid/braid/internal/sql/logical"
	"github.com/braid/braid/vector"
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

// introspect returns the rows of a bare DESCRIBE or SHOW, and nil for any other query.
func (x *execution) introspect(q *ast.Query) (logical.Table, error) {
	if q.With != nil || q.OrderBy != nil || q.Limit != nil || q.Skip != nil {
		return nil, nil
	}
	switch body := q.Body.(type) {
	case *ast.Describe:
		return x.describe(body)
	case *ast.Show:
		table, err := x.show(body)
		return table, at(cmp.Or(err, x.listingError), body)
	}
	return nil, nil
}

func (x *execution) describe(s *ast.Describe) (logical.Table, error) {
	d := &catalog.Definition{}
	if s.Table != nil {
		if entry, _ := x.lookup(x.snapshot, *s.Table); entry.Table != nil && x.allowTable(entry.Name, false) == nil {
			d = entry.Table.Definition
		}
		if e, err := x.stored(*s.Table, "", false); err == nil && e != nil && !e.IsView {
			stored, _ := e.Table.Definition() // without columns, binding tells what is wrong
			d = memoryDefinition(stored)
		}
	}
	if d.Columns == nil {
		q, err := x.bind(s.Query)
		if err != nil {
			return nil, err
		}
		for _, c := range q.Result {
			d.Columns = append(d.Columns, catalog.Column{Field: vector.Field{Name: c.Name, Type: c.Type}})
		}
	}
	l := newListing("column_name column_type null key default extra", nil)
	for i, c := range d.Columns {
		var key any
		for _, k := range d.Keys {
			if slices.Contains(k.Columns, i) && (key == nil || k.Primary) {
				key = keyKind(k)[:3]
			}
		}
		l.add(c.Name, c.Type.String(), yesNo(!c.NotNull), key, nullIfEmpty(c.DefaultText), nil)
	}
	return l.table("describe"), nil
}

func (x *execution) show(s *ast.Show) (logical.Table, error) {
	var l *listing
	switch s.What {
	case "databases":
		l = newListing("database_name", nil)
		l.add(databaseName)
	case "schemas":
		l = newListing("database_name schema_name current", map[string]vector.Type{"current": vector.Boolean})
		for _, schema := range x.schemas() {
			l.add(databaseName, schema, schema == x.settings.schema)
		}
	case "all tables":
		texts := vector.ListOf(vector.Varchar)
		l = newListing("database schema name column_names column_types temporary",
			map[string]vector.Type{"column_names": texts, "column_types": texts, "temporary": vector.Boolean})
		for _, e := range x.visibleEntries() {
			var names, types []string
			for _, c := range x.columnsOf(e.Entry) {
				names, types = append(names, c.Name), append(types, c.Type.String())
			}
			l.add(e.database, e.schema, e.Name.Name, names, types, e.database == tempName)
		}
	default:
		return x.showTables(s.Schema)
	}
	return l.table("show"), nil
}

func (x *execution) showTables(schema string) (logical.Table, error) {
	schemas := []string{x.session.temp, x.settings.schema}
	if schema != "" {
		resolved, err := x.schemaOf(ast.Name{Schema: schema})
		if _, exists := x.findSchema(resolved); err != nil || !exists && resolved != x.session.temp {
			return nil, x.noSchema(schema)
		}
		schemas = []string{resolved}
	}
	var names []string
	for _, schema := range schemas {
		for _, entry := range x.readableEntries(schema) {
			names = append(names, entry.Name.Name)
		}
	}
	slices.Sort(names)
	l := newListing("name", nil)
	for _, name := range names {
		l.add(name)
	}
	return l.table("show"), nil
}
