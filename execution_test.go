package braid_test

import (
	"testing"

	"github.com/braid/braid"
	"github.com/braid/braid/sqlerr"
)

func twoWorkers(t *testing.T) *braid.DB {
	db, err := braid.Open(braid.Options{Threads: 2})
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	return db
}

// The first worker meets the limit at once. The other's morsel has billions of pairs.
func TestALimitStopsEveryWorker(t *testing.T) {
	got, err := collect[struct{ N int64 }](t, twoWorkers(t),
		"SELECT a.range AS n FROM range(1000000) a, range(100000) b WHERE a.range + b.range = 5000 LIMIT 1")
	must(t, err)
	if len(got) != 1 || got[0].N != 0 {
		t.Errorf("got %v, want the first row", got)
	}
}

func TestTheMemoryLimitHoldsWhileOneBatchFansOut(t *testing.T) {
	db := twoWorkers(t)
	must(t, db.Exec(t.Context(), "SET memory_limit = '20MB'"))
	_, err := collect[struct{ N int64 }](t, db,
		"SELECT length(string_agg(a.range::VARCHAR || b.range::VARCHAR)) AS n FROM range(2000) a, range(100000) b")
	wantCode(t, err, sqlerr.OutOfMemory)
}

func TestSeveralDistinctCountsSpill(t *testing.T) {
	db, err := braid.Open(braid.Options{Threads: 2, MemoryLimit: 40_000_000})
	must(t, err)
	defer func() { must(t, db.Close()) }()
	expect(t, db, "2000000 1000000 2000000", "SELECT count(DISTINCT i), count(DISTINCT i // 2), count(*) FROM range(2000000) t(i)")
}
