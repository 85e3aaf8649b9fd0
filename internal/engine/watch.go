package engine

import (
	"context"

	"github.com/braid/braid/internal/monitor"
	"github.com/braid/braid/internal/sql/ast"
)

// Watch returns a context for statements, and the monitor that tells how far they have come.
// Progress is free. Profiling costs what EXPLAIN ANALYZE does.
func Watch(ctx context.Context, profiling bool) (context.Context, *monitor.Monitor) {
	return monitor.Watch(ctx, profiling)
}

// OnlyReads reports whether a statement is a query, or explains one.
func (s Statement) OnlyReads() bool {
	tree := s.tree
	if explain, ok := tree.(*ast.Explain); ok {
		tree = explain.Statement
	}
	_, isQuery := tree.(*ast.QueryStatement)
	return isQuery
}
