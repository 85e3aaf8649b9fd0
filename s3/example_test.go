package s3_test

import (
	"context"
	"log"

	"github.com/braid/braid"
	_ "github.com/braid/braid/s3"
)

// With the package imported, an s3:// path works wherever a local one does.
func Example() {
	db, err := braid.Open(braid.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = db.Close() }()

	if err := db.Exec(context.Background(), "COPY (FROM 's3://bucket/events/*.parquet') TO 'events.csv'"); err != nil {
		log.Print(err)
	}
}
