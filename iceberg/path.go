package iceberg

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/apache/iceberg-go/table"

	"github.com/braid/braid/internal/cast"
	"github.com/braid/braid/internal/sql/logical"
	"github.com/braid/braid/internal/vector"
	"github.com/braid/braid/internal/warehouse"
	"github.com/braid/braid/sqlerr"
)

var scanOptionTypes = map[string]vector.Type{
	"allow_moved_paths": vector.Boolean, "branch": vector.Varchar, "snapshot_from_id": vector.BigInt,
	"snapshot_from_timestamp": vector.TimestampTZ, "version": vector.Varchar,
}

// scanPath serves iceberg_scan.
func scanPath(ctx context.Context, location string, options map[string]vector.Value) (logical.Table, error) {
	var version warehouse.Version
	var metadataVersion string
	moved, picks := false, 0
	for _, name := range slices.Sorted(maps.Keys(options)) {
		t, known := scanOptionTypes[strings.ToLower(name)]
		if !known {
			return nil, sqlerr.New(sqlerr.InvalidParameter, "iceberg_scan has no option %q; it has %s", name, strings.Join(slices.Sorted(maps.Keys(scanOptionTypes)), ", "))
		}
		x, err := cast.Value(options[name], t)
		if err != nil || x.Null {
			return nil, sqlerr.New(sqlerr.InvalidParameter, "the option %s is a %s, not %s", name, t, cast.Text(options[name]))
		}
		switch strings.ToLower(name) {
		case "allow_moved_paths":
			moved = x.IsTrue()
		case "version":
			metadataVersion = x.Text
		case "branch":
			version.Ref, picks = x.Text, picks+1
		case "snapshot_from_id":
			version.Snapshot, picks = new(x.Int.Int64()), picks+1
		case "snapshot_from_timestamp":
			version.Time, picks = new(time.UnixMicro(x.Int.Int64())), picks+1
		}
	}
	if picks > 1 {
		return nil, sqlerr.New(sqlerr.InvalidParameter, "iceberg_scan takes only one of branch, snapshot_from_id and snapshot_from_timestamp")
	}
	file, err := absolute(location)
	if err == nil && !isMetadataFile(file) {
		file, err = findMetadata(ctx, below(file, "metadata"), metadataVersion)
	}
	if err != nil {
		return nil, err
	}
	meta, err := readMetadata(ctx, file)
	if err != nil {
		return nil, err
	}
	reader := fileReader{ctx: ctx}
	if at := strings.LastIndex(file, "/metadata/"); moved && at > 0 {
		reader.movedFrom, reader.movedTo = meta.Location(), file[:at]
	}
	return newScan(reader, location, meta, version)
}

func readMetadata(ctx context.Context, file string) (table.Metadata, error) {
	loaded, err := table.NewFromLocation(ctx, nil, file, fileReader{ctx: ctx}.load, nil)
	if err != nil {
		return nil, coded(sqlerr.DataCorrupted, "read the Iceberg metadata "+file, err)
	}
	return loaded.Metadata(), nil
}

func isMetadataFile(file string) bool {
	return strings.HasSuffix(strings.TrimSuffix(file, ".gz"), ".metadata.json")
}

// metadataNumber is the 3 of v3.metadata.json and of 00003-uuid.metadata.json, or -1.
func metadataNumber(file string) int {
	name := strings.TrimPrefix(path.Base(file), "v")
	n, err := strconv.Atoi(name[:max(0, strings.IndexAny(name, "-."))])
	if err != nil {
		return -1
	}
	return n
}

const versionHint = "version-hint.text"

// findMetadata returns the file of a version, which is a number or the beginning of a name.
// Without one it is the version that the hint file names, or else the highest.
func findMetadata(ctx context.Context, folder, version string) (string, error) {
	if version == "" {
		hint, err := readRange(ctx, below(folder, versionHint), 0, wholeFile)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
		version = strings.TrimSpace(string(hint))
	}
	files, err := listFiles(ctx, folder)
	if err != nil {
		return "", err
	}
	files = slices.DeleteFunc(files, func(file string) bool { return !isMetadataFile(file) || strings.HasPrefix(path.Base(file), ".") })
	number, notNumber := strconv.Atoi(version)
	if version == "" {
		for _, file := range files {
			number, notNumber = max(number, metadataNumber(file)), nil
		}
	}
	files = slices.DeleteFunc(files, func(file string) bool {
		if notNumber != nil {
			return !strings.HasPrefix(path.Base(file), version+".")
		}
		return metadataNumber(file) != number
	})
	switch {
	case len(files) == 1:
		return files[0], nil
	case len(files) > 1:
		return "", sqlerr.New(sqlerr.InvalidParameter, "only the table's catalog knows whether %s or %s is its state; name the metadata file", files[0], files[1])
	case version != "":
		return "", sqlerr.New(sqlerr.UndefinedTable, "%s has no metadata file of the version %s", folder, version)
	}
	return "", sqlerr.New(sqlerr.UndefinedTable, "%s has no Iceberg metadata; name a table's folder or its metadata file", folder)
}
