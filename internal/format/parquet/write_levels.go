package parquet

import (
	"slices"

	"github.com/braid/braid/internal/asm"
	"github.com/braid/braid/internal/vector"
	"github.com/braid/braid/sqlerr"
)

// levels is a column on its way down to a leaf. An entry whose definition level
// is below the one reached so far has met a NULL or an empty list, and has no row.
type levels struct {
	repetitions []uint8 // nil outside lists
	definitions []uint8
	rows        []uint32
}

// encodeColumn adds a chunk for each leaf of a column, whose vectors are flat.
func (e *encoder) encodeColumn(n *node, v *vector.Vector) error {
	if n.leaf != nil && v.Valid == nil {
		e.values.Ref(v)
		return e.encodeChunk(n.leaf, levels{}, v.Len)
	}
	top := levels{definitions: make([]uint8, v.Len), rows: make([]uint32, v.Len)}
	asm.Iota(top.rows, 0)
	return e.shred(n, v, top, 0)
}

// shred carries the entries that have reached a definition level through a node. It may change them.
func (e *encoder) shred(n *node, v *vector.Vector, l levels, reached uint8) error {
	for i, definition := range l.definitions {
		switch {
		case definition < reached:
		case !v.IsNull(int(l.rows[i])):
			l.definitions[i] = n.defined
		case n.defined == reached:
			return sqlerr.New(sqlerr.NotNullViolation, "%q is required, and a row has NULL there", n.name)
		}
	}
	switch {
	case n.leaf != nil:
		present := l.rows[:0]
		for i, definition := range l.definitions {
			if definition == n.defined {
				present = append(present, l.rows[i])
			}
		}
		e.values.Select(v, present)
		e.values.Valid = nil
		e.values.Densify()
		return e.encodeChunk(n.leaf, l, len(l.definitions))
	case v.Layout == vector.LayoutList:
		return e.shred(n.children[0], v.Children[0], l.elements(n, vector.Values[vector.Span](v)), n.defined+1)
	}
	for i, child := range n.children {
		own := levels{l.repetitions, slices.Clone(l.definitions), slices.Clone(l.rows)}
		if err := e.shred(child, v.Children[i], own, n.defined); err != nil {
			return err
		}
	}
	return nil
}

// elements replaces each list that has elements with an entry for each of them.
func (l levels) elements(list *node, spans []vector.Span) (inner levels) {
	add := func(repetition, definition uint8, row uint32) {
		inner.repetitions = append(inner.repetitions, repetition)
		inner.definitions = append(inner.definitions, definition)
		inner.rows = append(inner.rows, row)
	}
	for i, definition := range l.definitions {
		var repetition uint8
		if l.repetitions != nil {
			repetition = l.repetitions[i]
		}
		if definition < list.defined || spans[l.rows[i]].Len == 0 {
			add(repetition, definition, 0)
			continue
		}
		span := spans[l.rows[i]]
		for at := range span.Len {
			add(repetition, definition+1, span.Offset+at)
			repetition = list.repeat
		}
	}
	return inner
}
