package catalog

import (
	"slices"

	"github.com/braid/braid/internal/sql/parser"
	"github.com/braid/braid/internal/vector"
	"github.com/braid/braid/plan"
)

// state is the shared part of a Snapshot, as plain data. Syntax trees travel as their text.
type state struct {
	Version Version
	Schemas map[string]string
	Entries []entryImage
}

// entryImage has only a stamp if its receiver has the entry.
type entryImage struct {
	Stamp uint64
	Name  Name
	View  *viewImage
	Table *tableImage
}

type viewImage struct {
	Text    string
	Columns []string
}

type tableImage struct {
	Identity, Definition uint64
	Name                 string
	Borrowed             bool
	Columns              []columnImage
	Checks               []string
	Keys                 []Key
	Indexes              []string
	Pieces               []pieceImage
	Rows                 int64
	Lots                 []float64
}

type columnImage struct {
	Field               vector.Field
	NotNull             bool
	Default             string
	Min, Max            *vector.Value
	HasNulls, HasValues bool
	Sketch              []byte
	Sample              []vector.Value
}

type pieceImage struct {
	Node            plan.NodeID
	Incarnation, ID uint64
	Rows            int64
}

func (s *Snapshot) byStamp() map[uint64]Entry {
	entries := make(map[uint64]Entry, len(s.entries))
	for key, entry := range s.entries {
		if !key.private() {
			entries[entry.stamp] = entry
		}
	}
	return entries
}

// state describes s to a node that has some of its entries.
func (s *Snapshot) state(known map[uint64]Entry) state {
	out := state{Version: s.version, Schemas: s.schemas}
	for stamp, entry := range s.byStamp() {
		image := entryImage{Stamp: stamp}
		switch _, has := known[stamp]; {
		case has:
		case entry.View != nil:
			image.Name, image.View = entry.Name, &viewImage{entry.View.Text, entry.View.Columns}
		default:
			image.Name, image.Table = entry.Name, entry.Table.image()
		}
		out.Entries = append(out.Entries, image)
	}
	return out
}

func (t *Table) image() *tableImage {
	sample := t.summary.sample
	image := &tableImage{
		Identity: t.identity.id, Definition: t.definitionID, Name: t.name, Borrowed: t.Borrowed,
		Keys: t.Definition.Keys, Indexes: t.Definition.Indexes, Rows: t.summary.rows, Lots: sample.lots,
	}
	for i, column := range t.Definition.Columns {
		c := &t.summary.columns[i]
		values := make([]vector.Value, len(sample.lots))
		for row := range values {
			values[row] = sample.rows.Columns[i].Value(row)
		}
		image.Columns = append(image.Columns, columnImage{column.Field, column.NotNull, column.DefaultText, c.min, c.max, c.hasNulls, c.hasValues, c.sketch, values})
	}
	for _, check := range t.Definition.Checks {
		image.Checks = append(image.Checks, check.Text)
	}
	for _, p := range t.pieces {
		image.Pieces = append(image.Pieces, pieceImage{p.node, p.incarnation, p.id, p.rows})
	}
	return image
}

func (image *entryImage) entry(c *Catalog, known map[uint64]Entry) (entry Entry, err error) {
	entry = Entry{Name: image.Name, stamp: image.Stamp}
	switch {
	case image.View != nil:
		entry.View = &View{Text: image.View.Text, Columns: image.View.Columns}
		entry.View.Query, err = parser.ParseQuery(image.View.Text)
	case image.Table != nil:
		entry.Table, err = image.Table.table(c, known)
	default:
		err = errBehind
	}
	return entry, err
}

// table shares what it can with a known version of the table, since statements compare those pointers.
func (image *tableImage) table(c *Catalog, known map[uint64]Entry) (*Table, error) {
	d, err := image.definition()
	if err != nil {
		return nil, err
	}
	t := NewTable(image.Name, d)
	t.identity.id, t.identity.shared, t.definitionID, t.Borrowed = image.Identity, c, image.Definition, image.Borrowed
	for _, entry := range known {
		if other := entry.Table; other != nil && other.identity.id == image.Identity {
			if t.identity = other.identity; other.definitionID == image.Definition {
				t.Definition = other.Definition
			}
		}
	}
	for _, p := range image.Pieces {
		t.pieces = append(t.pieces, &pieceRef{node: p.Node, incarnation: p.Incarnation, id: p.ID, rows: p.Rows})
	}
	rows := &vector.Batch{Len: len(image.Lots)}
	for i, column := range image.Columns {
		t.summary.columns[i] = columnSummary{column.Min, column.Max, column.HasNulls, column.HasValues, slices.Clone(column.Sketch)}
		values := new(vector.Vector)
		values.SetValues(column.Field.Type, column.Sample)
		rows.Columns = append(rows.Columns, values.Clone())
	}
	if t.summary.rows = image.Rows; rows.Len > 0 {
		t.summary.sample = sample{rows, image.Lots}
	}
	t.stats = t.summary.stats()
	return t, nil
}

func (image *tableImage) definition() (d *Definition, err error) {
	d = &Definition{Keys: image.Keys, Indexes: image.Indexes}
	for _, c := range image.Columns {
		column := Column{Field: c.Field, NotNull: c.NotNull, DefaultText: c.Default}
		if c.Default != "" {
			if column.Default, err = parser.ParseExpr(c.Default); err != nil {
				return nil, err
			}
		}
		d.Columns = append(d.Columns, column)
	}
	for _, text := range image.Checks {
		condition, err := parser.ParseExpr(text)
		if err != nil {
			return nil, err
		}
		d.Checks = append(d.Checks, Check{text, condition})
	}
	return d, nil
}
