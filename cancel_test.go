package braid_test

import (
	"context"
	"testing"
	"time"

	"github.com/braid/braid"
)

// BenchmarkCancellation reports the longest time that a query of each kind took to stop, over cancellations at many moments.
func BenchmarkCancellation(b *testing.B) {
	const rows = "(SELECT i * 2654435761 % 1000000007 * 1000003 AS k, i AS v, 'text of row ' || i AS s FROM range(8000000) t(i))"
	for name, query := range map[string]string{
		"join":      "SELECT max(a.s) FROM " + rows + " a JOIN " + rows + " b USING (k)",
		"cross":     "SELECT count(*) FROM range(1000000) a(i), range(1000000) b(j) WHERE i + j < 0",
		"group":     "SELECT max(m) FROM (SELECT max(s) AS m FROM " + rows + " GROUP BY k)",
		"sort":      "FROM " + rows + " ORDER BY s DESC OFFSET 7999999",
		"window":    "SELECT max(w) FROM (SELECT max(k) OVER (ORDER BY s ROWS 1000 PRECEDING) AS w FROM " + rows + ")",
		"holistic":  "SELECT median(k), mode(s), count(DISTINCT v), count(DISTINCT s) FROM " + rows,
		"recursion": "WITH RECURSIVE r(n) AS (SELECT 1::BIGINT UNION ALL SELECT n + 1 FROM r) SELECT max(n) FROM r",
	} {
		b.Run(name, func(b *testing.B) {
			db, err := braid.Open(braid.Options{})
			if err != nil {
				b.Fatal(err)
			}
			defer func() { _ = db.Close() }()
			var worst time.Duration
			for i := 0; b.Loop(); i++ {
				after := time.Duration(1+i%10) * 170 * time.Millisecond
				ctx, cancel := context.WithTimeout(b.Context(), after)
				start := time.Now()
				if err := db.Exec(ctx, query); err != nil && ctx.Err() == nil {
					b.Fatal(err)
				}
				worst = max(worst, time.Since(start)-after)
				cancel()
			}
			b.ReportMetric(worst.Seconds()*1000, "worst-ms")
		})
	}
}
