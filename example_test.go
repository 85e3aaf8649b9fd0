package braid_test

import (
	"context"
	"fmt"
	"log"

	"github.com/braid/braid"
)

func Example() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	ctx := context.Background()
	db, err := braid.Open(braid.Options{})
	check(err)
	check(db.Exec(ctx, `CREATE TABLE squares AS SELECT i, i * i AS square FROM range(10) t(i)`))
	rows, err := db.Query(ctx, `SELECT square FROM squares WHERE i = ?`, 7)
	check(err)
	defer rows.Close()
	for rows.Next() {
		fmt.Println(rows.RecordBatch().Column(0))
	}
	check(rows.Err())
	check(db.Close())
	// Output: [49]
}
