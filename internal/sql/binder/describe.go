package binder

import (
	"strconv"
	"strings"

	"github.com/braid/braid/internal/sql/ast"
	"github.com/braid/braid/internal/sql/logical"
	"github.com/braid/braid/internal/sql/parser"
	"github.com/braid/braid/internal/vector"
	"github.com/braid/braid/plan"
)

func (b *binder) describe(d *ast.Describe, outer *scope) relation {
	subject := b.query(d.Query, outer)
	var table Relation
	if d.Table != nil && b.err == nil && b.cteNamed(*d.Table) == nil {
		table = b.lookUp(*d.Table, nil)
	}
	node := &logical.Values{}
	for _, name := range []string{"column_name", "column_type", "null", "key", "default", "extra"} {
		node.Columns = append(node.Columns, b.ids.New(name, vector.Varchar))
	}
	for i, c := range subject.columns {
		var notes Notes
		if table.Notes != nil {
			notes = table.Notes(i)
		}
		nullable := "YES"
		if notes.NotNull {
			nullable = "NO"
		}
		node.Rows = append(node.Rows, []*plan.Expr{
			text(c.Name), text(c.Type.String()), text(nullable), textOrNull(notes.Key), textOrNull(notes.Default), null(vector.Varchar),
		})
	}
	return relation{node, node.Columns}
}

func textOrNull(s string) *plan.Expr {
	if s == "" {
		return null(vector.Varchar)
	}
	return text(s)
}

func quoted(s string) string { return ast.Format(&ast.Literal{Kind: ast.String, Text: s}) }

// generated binds a query that stands for a statement. It can see one CTE, or none.
func (b *binder) generated(at placed, sql string, sight *cte) relation {
	r := b.nothing()
	b.foreign(at, "", func() {
		q, err := parser.ParseQuery(sql)
		if err != nil {
			b.fail(at, err)
			return
		}
		b.ctes = sight
		r = b.query(q, nil)
	})
	return r
}

func (b *binder) show(s *ast.Show) relation {
	table, err := b.catalog.Show(s)
	if err != nil {
		b.fail(s, err)
		return b.nothing()
	}
	return b.scan(s, table)
}

// statistics are the columns of SUMMARIZE. In their expressions, @ is the column that a row is about.
var statistics = []struct {
	name, sql string
	applies   func(vector.Type) bool
}{
	{"min", "min(@)::VARCHAR", nil},
	{"max", "max(@)::VARCHAR", nil},
	{"approx_unique", "approx_count_distinct(@)", nil},
	{"avg", "avg(@)::VARCHAR", vector.Type.IsNumeric},
	{"std", "stddev_samp(@)::VARCHAR", vector.Type.IsNumeric},
	{"q25", "quantile_disc(@, 0.25)::VARCHAR", hasQuantiles},
	{"q50", "quantile_disc(@, 0.5)::VARCHAR", hasQuantiles},
	{"q75", "quantile_disc(@, 0.75)::VARCHAR", hasQuantiles},
	{"count", "count(*)", nil},
	{"null_percentage", "(100 * (1 - count(@) / nullif(count(*), 0)))::DECIMAL(9, 2)", nil},
}

func hasQuantiles(t vector.Type) bool {
	return t.IsNumeric() || t.Kind >= vector.KindDate && t.Kind <= vector.KindTimestampNS
}

// summarize computes all statistics in one pass, as a list for each, and unnests the lists side by side.
func (b *binder) summarize(s *ast.Summarize) relation {
	subject := b.query(s.Query, nil)
	var items, aliases []string
	add := func(name string, value func(i int, c logical.Column) string) {
		values := make([]string, len(subject.columns))
		for i, c := range subject.columns {
			values[i] = value(i, c)
		}
		items = append(items, "unnest(["+strings.Join(values, ", ")+"]) AS "+name)
	}
	add("column_name", func(i int, c logical.Column) string {
		aliases = append(aliases, "c"+strconv.Itoa(i))
		return quoted(c.Name)
	})
	add("column_type", func(_ int, c logical.Column) string { return quoted(c.Type.String()) })
	for _, statistic := range statistics {
		add(statistic.name, func(i int, c logical.Column) string {
			if statistic.applies != nil && !statistic.applies(c.Type) {
				return "NULL::VARCHAR"
			}
			return strings.ReplaceAll(statistic.sql, "@", aliases[i])
		})
	}
	sight := &cte{CTE: &ast.CTE{Name: "subject"}, shared: &logical.Shared{Name: "subject", Plan: subject.node, Columns: subject.columns}}
	return b.generated(s, "SELECT "+strings.Join(items, ", ")+" FROM subject AS s("+strings.Join(aliases, ", ")+")", sight)
}
