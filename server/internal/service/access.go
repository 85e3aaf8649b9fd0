package service

import (
	"context"

	"github.com/braid/braid/internal/engine"
	"github.com/braid/braid/server/internal/auth"
	"github.com/braid/braid/sqlerr"
)

// permit refuses a kind of statement before it is bound.
func permit(user *auth.User, effect engine.Effect) error {
	switch {
	case effect == engine.SetsTempDirectory: // it would write outside the allowed paths
		return sqlerr.New(sqlerr.PermissionDenied, "temp_directory cannot be set on a server; start it with --temp-dir")
	case effect == engine.Reads || !user.ReadOnly:
		return nil
	case effect == engine.SetsMemoryLimit:
		return sqlerr.New(sqlerr.PermissionDenied, "memory_limit holds for the whole server, and the user %q is read-only", user.Name)
	}
	return sqlerr.New(sqlerr.ReadOnly, "the user %q is read-only, and this statement would change something", user.Name)
}

// restrict has the engine ask before a session's statement touches a table or a file.
func (s *Service) restrict(c *session) {
	c.engine.SetAccess(func(ctx context.Context, access engine.Access) error {
		if access.Write && c.user.ReadOnly { // a query can write too, when the session stores results
			return sqlerr.New(sqlerr.ReadOnly, "the user %q is read-only", c.user.Name)
		}
		if access.Path == "" {
			return nil
		}
		return s.config.Paths.Check(ctx, access.Path)
	})
}
