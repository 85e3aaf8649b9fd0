package spill

import (
	"cmp"
	"os"
	"sync/atomic"

	"github.com/braid/braid/internal/memory"
	"github.com/braid/braid/sqlerr"
)

// measureBytes is how much is written between two looks at the disk, which others may be filling too.
const measureBytes = 16 << 20

// quota bounds the files of a Dir and its children.
type quota struct {
	path          string
	limit         int64
	freeSpace     func(dir string) (bytes int64, known bool)
	live, written atomic.Int64
}

// take counts bytes that are about to be written.
func (q *quota) take(bytes int64) error {
	live, before := q.live.Add(bytes), q.written.Add(bytes)-bytes
	if q.limit > 0 && live > q.limit {
		return sqlerr.New(sqlerr.DiskFull, "the query needs more than %s of spill files; raise max_temp_directory_size or memory_limit",
			memory.FormatBytes(q.limit))
	}
	if q.limit != 0 || before > 0 && before/measureBytes == (before+bytes)/measureBytes {
		return nil
	}
	free, known := q.freeSpace(cmp.Or(q.path, os.TempDir()))
	if most := (free + live - bytes) / 10 * 9; known && live > most {
		return sqlerr.New(sqlerr.DiskFull, "the query needs more than %s of spill files, which is 90%% of the room on their disk; "+
			"free some space, or set temp_directory or max_temp_directory_size", memory.FormatBytes(most))
	}
	return nil
}
