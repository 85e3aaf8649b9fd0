package braid

import (
	"context"

	"github.com/braid/braid/internal/engine"
	"github.com/braid/braid/sqlerr"
	"github.com/braid/braid/vector"
)

// Session has settings, prepared statements and temporary tables of its own. It is safe for concurrent use.
type Session struct {
	db     *DB
	engine *engine.Session
}

// NewSession opens a session with the default settings.
func (db *DB) NewSession() *Session { return &Session{db, db.engine.NewSession()} }

// Close drops the session's temporary tables.
func (s *Session) Close() { s.engine.Close() }

// Exec runs the statements of a script up to the first that fails, and discards their rows. Each is atomic.
//
// The arguments go to the last statement, and to each other one that has parameters. They fill ? and $1 in order, or
// $name if they are made by sql.Named. An argument is nil, a bool, a number, a string, a []byte, a time.Time, a
// time.Duration, a vector.Value, a driver.Valuer, or a pointer to or a slice of one of these.
func (s *Session) Exec(ctx context.Context, script string, args ...any) error {
	last, err := s.run(ctx, script, args)
	if err != nil || last == nil {
		return err
	}
	return last.Each(discard)
}

// Query is Exec, but returns the rows of the last statement as a stream, which the caller closes.
// Those of a write are one cell with its count. The context stays in force until the rows are closed.
func (s *Session) Query(ctx context.Context, sql string, args ...any) (*Rows, error) {
	ctx, cancel := context.WithCancel(ctx)
	last, err := s.run(ctx, sql, args)
	if err == nil && last == nil {
		err = sqlerr.New(sqlerr.Syntax, "the text has no statement")
	}
	if err != nil {
		cancel()
		return nil, err
	}
	return newRows(ctx, cancel, s.db.life, last), nil
}

func discard(*vector.Batch) error { return nil }

// run returns the result of the last statement, or nil if there is none.
func (s *Session) run(ctx context.Context, script string, args []any) (*engine.Result, error) {
	values, err := valuesOf(args)
	if err != nil {
		return nil, err
	}
	var held *engine.Statement // not yet known to be the last
	for next, mistake := range engine.Statements(script) {
		if held != nil {
			if err := s.runThrough(ctx, *held, values); err != nil {
				return nil, err
			}
		}
		if mistake != nil {
			return nil, mistake
		}
		held = &next
	}
	if held == nil {
		return nil, nil
	}
	return s.engine.Run(ctx, *held, values)
}

func (s *Session) runThrough(ctx context.Context, stmt engine.Statement, values engine.Args) error {
	if len(stmt.Params()) == 0 {
		values = nil
	}
	result, err := s.engine.Run(ctx, stmt, values)
	if err != nil {
		return err
	}
	return result.Each(discard)
}
