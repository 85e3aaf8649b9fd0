// Package confine owns the folders and buckets that a server may read and write.
package confine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/braid/braid/internal/storage"
	"github.com/braid/braid/sqlerr"
)

// Paths is a set of folders and buckets.
type Paths struct {
	folders  []string // absolute, and without links
	prefixes []string // of URLs, ending with a slash
}

// New allows what lies below the roots, which need not exist yet.
func New(roots []string) (*Paths, error) {
	p := &Paths{}
	for _, root := range roots {
		if isRemote(root) {
			if _, bucket, _ := strings.Cut(root, "://"); strings.Trim(bucket, "/") == "" {
				return nil, fmt.Errorf("the allowed path %s names no bucket", root)
			}
			p.prefixes = append(p.prefixes, strings.TrimRight(root, "/")+"/")
			continue
		}
		folder, err := resolve(strings.TrimPrefix(root, "file://"))
		if err != nil {
			return nil, fmt.Errorf("cannot allow the path %q: %w", root, err)
		}
		p.folders = append(p.folders, folder)
	}
	return p, nil
}

// isRemote draws the line where package storage does.
func isRemote(path string) bool {
	scheme, _, isURL := strings.Cut(path, "://")
	return isURL && scheme != "file" && !strings.ContainsAny(scheme, `/\`)
}

// Check refuses a path, or a pattern, that can lead outside. The refusal does not tell whether the file exists.
func (p *Paths) Check(ctx context.Context, path string) error {
	if isRemote(path) && p.hasObject(path) || !isRemote(path) && p.hasPattern(ctx, strings.TrimPrefix(path, "file://")) {
		return nil
	}
	shown := path
	if u, err := url.Parse(path); err == nil && isRemote(path) {
		u.User, u.RawQuery = nil, ""
		shown = u.String()
	}
	return sqlerr.New(sqlerr.PermissionDenied, "%s is outside the paths that this server may use; it can be added with --allow-path", shown)
}

func (p *Paths) hasObject(path string) bool {
	decoded, err := url.PathUnescape(path)
	if err != nil {
		decoded = path
	}
	return !climbs(decoded) && slices.ContainsFunc(p.prefixes, func(prefix string) bool { return strings.HasPrefix(path+"/", prefix) })
}

func climbs(path string) bool {
	return slices.Contains(strings.FieldsFunc(path, func(c rune) bool { return c == '/' || c == '\\' }), "..")
}

func (p *Paths) hasPattern(ctx context.Context, pattern string) bool {
	first := strings.IndexAny(pattern, storage.Wildcards)
	if !p.hasFile(pattern) {
		return false
	}
	if first < 0 {
		return true
	}
	// A wildcard may pass through a link, so each file that it finds counts.
	system, err := storage.For(pattern)
	if err != nil || climbs(pattern[first:]) {
		return false
	}
	found, err := system.Glob(ctx, pattern)
	return err == nil && !slices.ContainsFunc(found, func(file string) bool { return !p.hasFile(file) })
}

// hasFile checks both readings of "link/..": the system's, and that of code which cleans a path first.
func (p *Paths) hasFile(path string) bool {
	return p.leadsInside(path) && p.leadsInside(filepath.Clean(path))
}

func (p *Paths) leadsInside(path string) bool {
	resolved, err := resolve(path)
	return err == nil && slices.ContainsFunc(p.folders, func(folder string) bool {
		below, err := filepath.Rel(folder, resolved)
		return err == nil && filepath.IsLocal(below)
	})
}

// resolve follows the links in the part of a path that exists. It never cleans the path first, which would take
// ".." for the folder above a link and not above its target.
func resolve(path string) (string, error) {
	if path == "" {
		return "", errors.New("it is empty")
	}
	if !filepath.IsAbs(path) {
		working, err := os.Getwd()
		if err != nil {
			return "", err
		}
		if filepath.VolumeName(path) != "" || os.IsPathSeparator(path[0]) {
			return "", errors.New("it needs both a drive and a root, or neither")
		}
		path = working + string(filepath.Separator) + path
	}
	for missing := ""; ; {
		resolved, err := filepath.EvalSymlinks(path)
		if err == nil {
			return filepath.Join(resolved, missing), nil
		}
		if _, err := os.Lstat(path); err == nil || errors.Is(err, fs.ErrPermission) {
			return "", errors.New("it has a link or a folder that cannot be followed")
		}
		above, last := filepath.Split(trimSeparators(path))
		if last == ".." || last == "" || above == "" {
			return "", err
		}
		// Without its slash, a link that dangles is seen by Lstat.
		if path = trimSeparators(above); len(path) <= len(filepath.VolumeName(above)) {
			path = above
		}
		missing = filepath.Join(last, missing)
	}
}

func trimSeparators(path string) string {
	return strings.TrimRightFunc(path, func(r rune) bool { return r == '/' || r == filepath.Separator })
}
