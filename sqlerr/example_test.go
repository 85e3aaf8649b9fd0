package sqlerr_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/braid/braid"
	"github.com/braid/braid/sqlerr"
)

func Example() {
	db, err := braid.Open(braid.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = db.Close() }()

	err = db.Exec(context.Background(), "SELECT *\nFROM nowhere")
	if e, ok := errors.AsType[*sqlerr.Error](err); ok && e.Code == sqlerr.UndefinedTable {
		fmt.Printf("%s at %d:%d\n", e.Code, e.Line, e.Column)
	}
	// Output: 42P01 at 2:6
}
