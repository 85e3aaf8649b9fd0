package catalog

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/braid/braid/internal/sql/ast"
	"github.com/braid/braid/internal/sql/logical"
	"github.com/braid/braid/internal/vector"
	"github.com/braid/braid/plan"
)

// Definition is what CREATE TABLE says about a table's rows.
type Definition struct {
	Columns []Column
	Checks  []Check
	Keys    []Key
	Indexes []string // their names
}

// Column is a column of a table.
type Column struct {
	vector.Field
	NotNull     bool
	Default     ast.Expr // or nil
	DefaultText string
}

// Check is a CHECK constraint.
type Check struct {
	Text      string
	Condition ast.Expr
}

// Key is a PRIMARY KEY or UNIQUE constraint.
type Key struct {
	Columns []int
	Primary bool
	Index   string // the UNIQUE index that made it, or ""
}

// Position returns the position of a column, or -1.
func (d *Definition) Position(name string) int {
	return slices.IndexFunc(d.Columns, func(c Column) bool { return strings.EqualFold(c.Name, name) })
}

// Table is one version of an in-memory table. It is a logical.Table and a logical.Sampler.
type Table struct {
	// Definition is shared by the versions between one ALTER and the next.
	Definition *Definition
	// Borrowed says that the rows are the embedder's Arrow data, which is never written.
	Borrowed bool
	// Provided, unless it is nil, is the embedder's code that has the rows of a Borrowed table.
	Provided logical.Table

	name    string
	fields  []vector.Field
	pieces  []*pieceRef
	summary *summary
	stats   []plan.ColumnStats

	identity     *identity
	definitionID uint64 // names Definition on all nodes
}

// identity is what all versions of a table have in common.
type identity struct {
	id      uint64
	writing chan struct{} // a lock
	shared  *Catalog      // nil unless other nodes may write the table too
}

// pieceRef is the gateway's record of a piece.
type pieceRef struct {
	node        plan.NodeID
	incarnation uint64
	id          uint64
	rows        int64
	// The numbers of the first Snapshot that lists it and, once it is retired, of the last. The catalog's lock guards them.
	first, last uint64
}

// NewTable returns a table without rows.
func NewTable(name string, d *Definition) *Table {
	return (&Table{identity: &identity{id: rand.Uint64(), writing: make(chan struct{}, 1)}}).Redefined(name, d).Emptied()
}

// Redefined returns the next version, under other names. If the columns' types change, it must be Emptied.
func (t *Table) Redefined(name string, d *Definition) *Table {
	next := *t
	if d != t.Definition {
		next.definitionID = rand.Uint64()
	}
	next.name, next.Definition, next.fields = name, d, make([]vector.Field, len(d.Columns))
	for i, c := range d.Columns {
		next.fields[i] = c.Field
	}
	return &next
}

// Emptied returns the next version, without rows.
func (t *Table) Emptied() *Table {
	next := *t
	next.pieces, next.summary = nil, newSummary(t.types())
	next.stats = next.summary.stats()
	return &next
}

// With returns the next version, which also has the rows of a finished write.
func (t *Table) With(w *Write) *Table {
	next := *t
	if len(w.pieces) == 0 {
		w.catalog.unstage(w.Spec.Piece)
	}
	next.pieces, next.summary = slices.Concat(t.pieces, w.pieces), t.summary.merged(w.summary)
	next.stats = next.summary.stats()
	return &next
}

// Lock waits until no other statement is replacing a version of the table.
func (t *Table) Lock(ctx context.Context) error {
	select {
	case t.identity.writing <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	if c := t.identity.shared; c != nil {
		if err := c.lockShared(ctx, t.identity.id); err != nil {
			<-t.identity.writing
			return err
		}
	}
	return nil
}

// Unlock ends Lock.
func (t *Table) Unlock() {
	if c := t.identity.shared; c != nil {
		c.unlockShared(t.identity.id)
	}
	<-t.identity.writing
}

// SameAs reports whether u, which may be nil, is a version of the same table.
func (t *Table) SameAs(u *Table) bool { return u != nil && t.identity == u.identity }

// Name is the table's name without its schema.
func (t *Table) Name() string { return t.name }

// Fields returns the columns.
func (t *Table) Fields() []vector.Field { return t.fields }

func (t *Table) types() []vector.Type {
	types := make([]vector.Type, len(t.fields))
	for i, f := range t.fields {
		types[i] = f.Type
	}
	return types
}

// Rows is the exact number of rows.
func (t *Table) Rows() float64 { return float64(t.summary.rows) }

// Stats describes a column.
func (t *Table) Stats(column int) plan.ColumnStats { return t.stats[column] }

// Sample returns some columns of a uniform sample of the rows.
func (t *Table) Sample(columns []int) *vector.Batch {
	rows := t.summary.sample.rows
	if rows == nil {
		return nil
	}
	picked := vector.NewBatch(len(columns))
	picked.Len = rows.Len
	for i, c := range columns {
		picked.Columns[i].Ref(rows.Columns[c])
	}
	return picked
}

// Shares gives each node the pieces that it holds.
func (t *Table) Shares(nodes []plan.NodeID, _ *plan.Expr) ([]plan.Share, error) {
	var shares []plan.Share
	for _, p := range t.pieces {
		at := slices.IndexFunc(shares, func(s plan.Share) bool { return s.Node == p.node })
		if at < 0 {
			at = len(shares)
			shares = append(shares, plan.Share{Node: p.node, Source: &tableShare{Table: t.name, Incarnation: p.incarnation}})
		}
		share := shares[at].Source.(*tableShare)
		if share.Incarnation != p.incarnation {
			share.Incarnation = 0 // some of the pieces went with a restart
		}
		share.Pieces = append(share.Pieces, p.id)
	}
	if shares == nil {
		return []plan.Share{{Node: nodes[0], Source: &tableShare{Table: t.name}}}, nil
	}
	slices.SortFunc(shares, func(a, b plan.Share) int { return int(a.Node - b.Node) })
	return shares, nil
}
