package braid

import "github.com/braid/braid/internal/engine"

// Access is one thing that a statement is about to read or write, directly or through a view:
//
//	Schema, Table string // a table or a view; Table is "" for the schema itself
//	Temporary     bool   // the table is the session's own
//	Path          string // or else a file or a folder: a URL, or an absolute path that is free of links
//	Write         bool
type Access = engine.Access

// AccessHook refuses an access by returning an error, which the statement's error then wraps.
// It gets the statement's context, and may be called from several goroutines at once.
type AccessHook = engine.AccessHook

// SetAccess gives the session a hook, which is asked after that of the database's Options.
func (s *Session) SetAccess(hook AccessHook) { s.client().Engine().SetAccess(hook) }
