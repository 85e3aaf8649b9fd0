package iceberg

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	ice "github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
	"github.com/google/uuid"

	"github.com/braid/braid/internal/warehouse"
	"github.com/braid/braid/sqlerr"
)

const (
	// commitTime bounds a request to commit. No cancellation cuts it short, which would hide its outcome.
	commitTime = time.Minute
	// retryTime is how long a commit goes on trying while others come first.
	retryTime    = 5 * time.Minute
	longestPause = 250 * time.Millisecond
)

// state is a table's metadata at one moment.
type state struct {
	meta  table.Metadata
	file  string
	fresh bool // the catalog does not have the table yet
}

// withRetries runs attempt on the table's newest state until it gives anything but errConflict.
func withRetries(ctx context.Context, s store, name warehouse.Name, base state, attempt func(state) error) error {
	for began, pause := time.Now(), 4*time.Millisecond; ; pause = min(2*pause, longestPause) {
		if err := ctx.Err(); err != nil {
			return sqlerr.From(err)
		}
		err := attempt(base)
		if !errors.Is(err, errConflict) {
			return err
		}
		if time.Since(began) > retryTime {
			return sqlerr.New(sqlerr.Conflict, "cannot commit to %s: for %s, %w", name, retryTime, err)
		}
		time.Sleep(rand.N(pause))
		if base, err = s.load(ctx, name); err != nil {
			return err
		}
	}
}

// commit is a new snapshot on its way. Its manifest is written once, and its manifest list for each attempt.
type commit struct {
	store   store
	name    warehouse.Name
	base    state
	ref     string
	newRef  bool           // the branch must not exist yet
	replace bool           // the snapshot drops the files that were there
	reshape []table.Update // what turns the base into planned
	planned table.Metadata // what the files are written for
	layout  warehouse.Layout
}

func (c *commit) Layout() warehouse.Layout { return c.layout }

// addition is what a snapshot adds.
type addition struct {
	snapshot          int64
	manifests         []ice.ManifestFile
	files, rows, size int64
}

func (c *commit) Publish(ctx context.Context, files []warehouse.DataFile) error {
	if len(files) == 0 && !c.base.fresh && !c.replace && !c.newRef {
		return nil
	}
	added, err := c.writeManifest(ctx, files)
	if err != nil {
		return err
	}
	err = withRetries(ctx, c.store, c.name, c.base, func(base state) error { return c.attempt(ctx, base, added) })
	if err != nil && !errors.Is(err, warehouse.ErrOutcomeUnknown) {
		for _, manifest := range added.manifests {
			discard(ctx, manifest.FilePath())
		}
	}
	return err
}

func (c *commit) writeManifest(ctx context.Context, files []warehouse.DataFile) (addition, error) {
	added := addition{snapshot: 1 + rand.Int64N(math.MaxInt64), files: int64(len(files))}
	if len(files) == 0 {
		return added, nil
	}
	spec, entries := c.planned.PartitionSpec(), make([]ice.ManifestEntry, len(files))
	for i, file := range files {
		described, err := dataFileOf(spec, file)
		if err != nil {
			return added, err
		}
		entries[i] = ice.NewManifestEntryBuilder(ice.EntryStatusADDED, &added.snapshot, described).Build()
		added.rows, added.size = added.rows+file.Records, added.size+file.Size
	}
	var encoded bytes.Buffer
	path := metadataPath(c.planned, uuid.NewString()+"-m0.avro")
	manifest, err := ice.WriteManifest(path, &encoded, c.planned.Version(), spec, c.planned.CurrentSchema(), added.snapshot, entries)
	if err != nil {
		return added, coded(sqlerr.Internal, "write a manifest for "+c.name.String(), err)
	}
	added.manifests = []ice.ManifestFile{manifest}
	return added, writeFile(ctx, path, encoded.Bytes())
}

// check makes sure that the files still fit the table, which others may have changed since they were planned.
func (c *commit) check(now table.Metadata) error {
	was := c.base.meta
	if now.TableUUID() != was.TableUUID() || now.Version() != was.Version() || now.CurrentSchema().ID != was.CurrentSchema().ID ||
		c.replace && (now.LastColumnID() != was.LastColumnID() || len(now.PartitionSpecs()) != len(was.PartitionSpecs())) {
		return sqlerr.New(sqlerr.Conflict, "the definition of %s changed during the write; run the statement again", c.name)
	}
	ref, exists := maps.Collect(now.Refs())[c.ref]
	switch {
	case exists && c.newRef:
		return branchTaken(c.ref)
	case exists && ref.SnapshotRefType != table.BranchRef:
		return sqlerr.New(sqlerr.InvalidParameter, "%q is a tag of %s, and only a branch can be written", c.ref, c.name)
	case !exists && c.ref != table.MainBranch && !c.newRef && !c.replace && !c.base.fresh:
		return sqlerr.New(sqlerr.UndefinedObject, "%s has no branch %q; make it with CREATE BRANCH", c.name, c.ref)
	}
	return nil
}

func (c *commit) attempt(ctx context.Context, base state, added addition) error {
	if err := c.check(base.meta); err != nil {
		return err
	}
	snapshot, err := c.writeSnapshot(ctx, base.meta, added)
	if err != nil {
		return err
	}
	ref := maps.Collect(base.meta.Refs())[c.ref]
	updates := append(slices.Clone(c.reshape), table.NewAddSnapshotUpdate(snapshot), table.NewSetSnapshotRefUpdate(c.ref, snapshot.SnapshotID,
		table.BranchRef, orZero(ref.MaxRefAgeMs), orZero(ref.MaxSnapshotAgeMs), orZero(ref.MinSnapshotsToKeep)))
	err = c.store.commit(ctx, c.name, base, c.ref, updates)
	if errors.Is(err, warehouse.ErrOutcomeUnknown) {
		// Finding the snapshot settles it. Not finding it does not, since the request may still be on its way.
		lasting, done := context.WithTimeout(context.WithoutCancel(ctx), commitTime)
		defer done()
		if now, failed := c.store.load(lasting, c.name); failed == nil && now.meta.SnapshotByID(snapshot.SnapshotID) != nil {
			return nil
		}
	} else if err != nil {
		discard(ctx, snapshot.ManifestList)
	}
	return err
}

func orZero[T any](p *T) (x T) {
	if p != nil {
		x = *p
	}
	return x
}

func (c *commit) writeSnapshot(ctx context.Context, meta table.Metadata, added addition) (*table.Snapshot, error) {
	snapshot := &table.Snapshot{SnapshotID: added.snapshot, TimestampMs: max(time.Now().UnixMilli(), meta.LastUpdatedMillis()),
		SchemaID:     new(c.planned.CurrentSchema().ID),
		ManifestList: metadataPath(c.planned, fmt.Sprintf("snap-%d-0-%s.avro", added.snapshot, uuid.NewString()))}
	list, parent := slices.Clone(added.manifests), meta.SnapshotByName(c.ref)
	if parent != nil {
		snapshot.ParentSnapshotID = new(parent.SnapshotID)
	}
	if parent != nil && !c.replace {
		inherited, err := fileReader{ctx: ctx}.manifestsOf(parent)
		if err != nil {
			return nil, err
		}
		list = append(list, inherited...)
	}
	snapshot.Summary = c.summary(parent, added)
	version := c.planned.Version()
	if version >= 2 {
		snapshot.SequenceNumber = meta.LastSequenceNumber() + 1
	}
	if version >= 3 { // the list numbers the rows of the manifests that have no row ids yet
		snapshot.FirstRowID, snapshot.AddedRows = new(meta.NextRowID()), new(int64)
		for _, manifest := range list {
			if manifest.ManifestContent() == ice.ManifestContentData && manifest.FirstRowID() == nil {
				*snapshot.AddedRows += manifest.AddedRows() + manifest.ExistingRows()
			}
		}
	}
	var encoded bytes.Buffer
	err := ice.WriteManifestList(version, &encoded, snapshot.SnapshotID, snapshot.ParentSnapshotID, &snapshot.SequenceNumber, orZero(snapshot.FirstRowID), list)
	if err != nil {
		return nil, coded(sqlerr.Internal, "write a manifest list for "+c.name.String(), err)
	}
	return snapshot, writeFile(ctx, snapshot.ManifestList, encoded.Bytes())
}

// summary has a total only where it is certain: other engines answer count(*) from them.
func (c *commit) summary(parent *table.Snapshot, added addition) *table.Summary {
	s := &table.Summary{Operation: table.OpAppend, Properties: ice.Properties{"engine-name": "braid"}}
	if c.replace {
		s.Operation = table.OpOverwrite
	}
	for name, n := range map[string]int64{"data-files": added.files, "records": added.rows, "files-size": added.size,
		"delete-files": 0, "position-deletes": 0, "equality-deletes": 0} {
		if n > 0 {
			s.Properties["added-"+name] = strconv.FormatInt(n, 10)
		}
		if parent == nil || c.replace {
			s.Properties["total-"+name] = strconv.FormatInt(n, 10)
		} else if parent.Summary != nil {
			if before, err := strconv.ParseInt(parent.Summary.Properties["total-"+name], 10, 64); err == nil {
				s.Properties["total-"+name] = strconv.FormatInt(before+n, 10)
			}
		}
	}
	return s
}
