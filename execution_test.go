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

func TestATopNSkipsTheMorselsPastItsCutoff(t *testing.T) {
	db, err := braid.Open(braid.Options{Threads: 1})
	must(t, err)
	defer func() { must(t, db.Close()) }()
	must(t, db.Exec(t.Context(), "CREATE TABLE log AS SELECT i AS id, nullif(i // 2, 70000) AS time, i % 7 AS kind FROM range(400000) t(i)"))
	expect(t, db, "399994 399987", "SELECT id FROM log WHERE kind = 0 ORDER BY time DESC LIMIT 2")
	expect(t, db, "140001 140000 399999", "SELECT id FROM log ORDER BY time DESC NULLS FIRST, id DESC LIMIT 3")
	// Only the first morsel that is read gets as far as the CASE.
	expect(t, db, "0", "SELECT id FROM (SELECT id, CASE WHEN id < 200000 THEN 0 ELSE error('read') END AS late FROM log) ORDER BY id, late LIMIT 1")
	expect(t, db, "399999", "SELECT id FROM (SELECT id, CASE WHEN id > 200000 THEN 0 ELSE error('read') END AS early FROM log) ORDER BY id DESC, early LIMIT 1")
}
