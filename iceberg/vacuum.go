package iceberg

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path"
	"slices"
	"sync/atomic"
	"time"

	ice "github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
	"golang.org/x/sync/errgroup"

	"github.com/braid/braid/internal/storage"
	"github.com/braid/braid/internal/warehouse"
	"github.com/braid/braid/sqlerr"
)

// collectsGarbage is false for a table that shares its files with another.
func collectsGarbage(meta table.Metadata) bool {
	return meta.Properties().GetBool(table.GCEnabledKey, true)
}

func (t *loadedTable) Vacuum(ctx context.Context, expireBefore time.Time, retain int, orphansBefore time.Time) (done warehouse.Vacuumed, err error) {
	if t.catalog.nessie != nil {
		return done, sqlerr.Unsupported("VACUUM TABLE in Nessie, where other branches and commits share a table's files,")
	}
	if !collectsGarbage(t.meta) {
		return done, sqlerr.New(sqlerr.InvalidParameter, "cannot vacuum %s, whose property %s is false", t.name, table.GCEnabledKey)
	}
	var released map[string]bool
	err = withRetries(ctx, t.store, t.name, t.state, func(base state) (err error) {
		expired := expiredSnapshots(base.meta, expireBefore, retain)
		if released, err = filesOf(ctx, expired); err != nil {
			return err
		}
		if done.Snapshots = len(expired); len(expired) == 0 {
			return nil
		}
		ids := make([]int64, len(expired))
		for i, snapshot := range expired {
			ids[i] = snapshot.SnapshotID
		}
		return t.store.commit(ctx, t.name, base, table.MainBranch, []table.Update{table.NewRemoveSnapshotsUpdate(ids, false)})
	})
	if err != nil {
		return warehouse.Vacuumed{}, err
	}

	// The listing comes before the last look at the table, so that what is committed in between counts as used.
	var listed []string
	for _, folder := range []string{"data", "metadata"} {
		files, err := listFiles(ctx, below(t.meta.Location(), folder))
		if err != nil {
			return done, err
		}
		listed = append(listed, files...)
	}
	now, err := t.store.load(ctx, t.name)
	if err != nil {
		return done, err
	}
	if now.meta.TableUUID() != t.meta.TableUUID() {
		return done, sqlerr.New(sqlerr.Conflict, "%s became another table while it was vacuumed; run the statement again", t.name)
	}
	used, err := usedFiles(ctx, now)
	if err != nil {
		return done, err
	}
	usedNames := baseNames(used)
	unused := slices.DeleteFunc(listed, func(file string) bool { return usedNames[path.Base(file)] || path.Base(file) == versionHint })
	done.Files, err = removeFiles(ctx, unused, func(file string) (bool, error) {
		if released[file] {
			return true, nil
		}
		info, err := storage.Stat(ctx, file)
		if errors.Is(err, fs.ErrNotExist) {
			return false, nil
		}
		return err == nil && info.Modified.Before(orphansBefore), err
	})
	return done, err
}

// baseNames returns the last parts of paths. A file counts as used by its name alone, since one path has
// many spellings, and to mistake a used file for an orphan would lose rows.
func baseNames(paths map[string]bool) map[string]bool {
	names := map[string]bool{}
	for file := range paths {
		names[path.Base(file)] = true
		if plain, err := url.PathUnescape(file); err == nil {
			names[path.Base(plain)] = true
		}
	}
	return names
}

func expiredSnapshots(meta table.Metadata, before time.Time, retain int) []table.Snapshot {
	kept := map[int64]bool{}
	if current := meta.CurrentSnapshot(); current != nil {
		kept[current.SnapshotID] = true
	}
	for _, ref := range meta.Refs() {
		history := table.AncestorsOf(ref.SnapshotID, meta.SnapshotByID)
		n := 1
		if ref.SnapshotRefType == table.BranchRef {
			n = max(1, retain, orZero(ref.MinSnapshotsToKeep))
		}
		for _, snapshot := range history[:min(n, len(history))] {
			kept[snapshot.SnapshotID] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(meta.Snapshots()), func(s table.Snapshot) bool {
		return kept[s.SnapshotID] || !time.UnixMilli(s.TimestampMs).Before(before)
	})
}

// filesOf returns the manifest lists, manifests, data files and delete files of some snapshots.
func filesOf(ctx context.Context, snapshots []table.Snapshot) (map[string]bool, error) {
	reader, files := fileReader{ctx: ctx}, map[string]bool{}
	var distinct []ice.ManifestFile
	for _, snapshot := range snapshots {
		list, err := reader.manifestsOf(&snapshot)
		if err != nil {
			return nil, err
		}
		files[reachable(snapshot.ManifestList)] = true
		for _, manifest := range list {
			if file := reachable(manifest.FilePath()); !files[file] {
				files[file], distinct = true, append(distinct, manifest)
			}
		}
	}
	entries, err := reader.entriesOf(distinct)
	for _, e := range slices.Concat(entries...) {
		files[reachable(e.FilePath())] = true
	}
	return files, err
}

func usedFiles(ctx context.Context, s state) (map[string]bool, error) {
	files, err := filesOf(ctx, s.meta.Snapshots())
	if err != nil {
		return nil, err
	}
	files[reachable(s.file)] = true
	for earlier := range s.meta.PreviousFiles() {
		files[reachable(earlier.MetadataFile)] = true
	}
	for statistics := range s.meta.Statistics() {
		files[reachable(statistics.StatisticsPath)] = true
	}
	for statistics := range s.meta.PartitionStatistics() {
		files[reachable(statistics.StatisticsPath)] = true
	}
	return files, nil
}

// removeFiles removes the files that pass a test, and counts them.
func removeFiles(ctx context.Context, files []string, doomed func(file string) (bool, error)) (int, error) {
	var removed atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(filesAtOnce)
	for _, file := range files {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return sqlerr.From(err)
			}
			if yes, err := doomed(file); !yes {
				return err
			}
			removed.Add(1)
			return storage.Remove(ctx, file)
		})
	}
	err := group.Wait()
	return int(removed.Load()), err
}

// purge removes the files of a dropped table that are within its location. The table is gone whether or not it succeeds.
func purge(ctx context.Context, last state) {
	location := reachable(last.meta.Location())
	files, err := usedFiles(ctx, last)
	if err != nil {
		return
	}
	// The metadata remembers only the last of its forerunners.
	metadataFiles, _ := listFiles(ctx, below(location, "metadata"))
	for _, file := range metadataFiles {
		if !files[file] && isMetadataFile(file) {
			if meta, err := readMetadata(ctx, file); err == nil && meta.TableUUID() == last.meta.TableUUID() {
				files[file] = true
			}
		}
	}
	maps.DeleteFunc(files, func(file string, _ bool) bool { return !isBelow(location, file) })
	_, _ = removeFiles(ctx, slices.Collect(maps.Keys(files)), func(string) (bool, error) { return true, nil })
	if isLocal(location) {
		for file := range files {
			for folder := path.Dir(file); len(folder) >= len(location) && os.Remove(folder) == nil; { // only an empty one goes
				folder = path.Dir(folder)
			}
		}
	}
}
