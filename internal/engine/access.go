package engine

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"github.com/braid/braid/internal/catalog"
	"github.com/braid/braid/internal/sql/ast"
	"github.com/braid/braid/internal/storage"
	"github.com/braid/braid/internal/warehouse"
	"github.com/braid/braid/sqlerr"
)

// Access is one thing that a statement is about to read or write: a table or a view, a schema, or a file or a folder.
type Access struct {
	Schema, Table string // Table is "" for the schema itself, and both are for a path or a whole catalog
	Temporary     bool
	Path          string // a URL, or a local path that is absolute and free of links
	Write         bool
}

// AccessHook refuses an access by returning an error.
type AccessHook func(context.Context, Access) error

// SetAccess gives the session a hook, which is asked after the database's own.
func (s *Session) SetAccess(hook AccessHook) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.settings.access = hook
}

func (x *execution) guarded() bool { return x.db.options.Access != nil || x.settings.access != nil }

func (x *execution) allow(a Access) error {
	for _, hook := range [...]AccessHook{x.db.options.Access, x.settings.access} {
		if hook == nil {
			continue
		}
		if err := hook(x.ctx, a); err != nil {
			verb := "read"
			if a.Write {
				verb = "write"
			}
			return sqlerr.New(sqlerr.PermissionDenied, "no permission to %s %s: %w", verb, cmp.Or(a.Path, a.Table, a.Schema, "the catalog"), err)
		}
	}
	return nil
}

func (x *execution) allowTable(name catalog.Name, write bool) error {
	if name.Schema == x.session.temp {
		return x.allow(Access{Schema: catalog.DefaultSchema, Table: name.Name, Temporary: true, Write: write})
	}
	return x.allow(Access{Schema: name.Schema, Table: name.Name, Write: write})
}

func (x *execution) allowPaths(write bool, paths ...string) error {
	for i := 0; i < len(paths) && x.guarded(); i++ {
		resolved := paths[i]
		if local, isLocal := warehouse.LocalPath(resolved); isLocal {
			// Some code takes .. by the letter, as when it places a draft beside a file.
			if resolved = realPath(local); realPath(filepath.Clean(local)) != resolved {
				if err := x.allow(Access{Path: realPath(filepath.Clean(local)), Write: write}); err != nil {
					return err
				}
			}
		}
		if err := x.allow(Access{Path: resolved, Write: write}); err != nil {
			return err
		}
	}
	return nil
}

// realPath follows the links in as much of a path as exists, before any .. is taken away.
func realPath(file string) string {
	if separator := string(filepath.Separator); !filepath.IsAbs(file) {
		here, _ := filepath.Abs(".")
		file = here + separator + file
	}
	if resolved, err := filepath.EvalSymlinks(file); err == nil {
		return resolved
	}
	folder, name := filepath.Split(strings.TrimRight(file, "/"))
	if folder == "" || name == "" {
		return filepath.Clean(file)
	}
	file = filepath.Join(realPath(folder), name)
	if resolved, err := filepath.EvalSymlinks(file); err == nil {
		return resolved
	}
	return file
}

// allowedFiles expands patterns, so that the files that are read are the ones that the hook saw.
func (x *execution) allowedFiles(patterns []string) ([]string, error) {
	if !x.guarded() {
		return patterns, nil
	}
	paths, err := storage.Expand(x.ctx, patterns)
	if err != nil { // which must not tell what exists
		return nil, cmp.Or(x.allowPaths(false, patterns...), err)
	}
	return paths, x.allowPaths(false, paths...)
}

// allowAll asks about writing to the in-memory tables and views that names find.
func (x *execution) allowAll(names ...ast.Name) error {
	for _, n := range names {
		if entry, found := x.lookup(x.snapshot, n); found {
			if err := x.allowTable(entry.Name, true); err != nil {
				return at(err, n)
			}
		}
	}
	return nil
}
