package iceberg_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/braid/braid"
	_ "github.com/braid/braid/iceberg"
)

// With the package imported, the tables of a warehouse are Iceberg tables.
func Example() {
	folder, err := os.MkdirTemp("", "warehouse")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(folder) }()
	db, err := braid.Open(braid.Options{Warehouse: folder})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = db.Close() }()

	ctx := context.Background()
	err = db.Exec(ctx, `
		CREATE TABLE events AS FROM range(3);
		CREATE BRANCH audit IN events;
		INSERT INTO events AT BRANCH audit FROM range(2)`)
	if err != nil {
		log.Fatal(err)
	}
	for _, query := range []string{"SELECT count(*) FROM events", "SELECT count(*) FROM events AT BRANCH audit"} {
		for count, err := range braid.QueryAs[int64](ctx, db, query) {
			fmt.Println(count, err)
		}
	}
	// Output:
	// 3 <nil>
	// 5 <nil>
}
