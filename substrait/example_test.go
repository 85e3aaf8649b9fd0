package substrait_test

import (
	"context"
	"fmt"
	"log"

	"github.com/substrait-io/substrait-go/v8/plan"
	"github.com/substrait-io/substrait-go/v8/types"

	"github.com/braid/braid"
	"github.com/braid/braid/substrait"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}

// A plan from substrait-go's builder.
func Example() {
	ctx, db := context.Background(), must(braid.Open(braid.Options{}))
	defer func() { _ = db.Close() }()
	if err := db.Exec(ctx, "CREATE TABLE numbers AS SELECT range AS n FROM range(100)"); err != nil {
		log.Panic(err)
	}

	b := plan.NewBuilderDefault()
	numbers := b.NamedScan([]string{"numbers"}, types.NamedStruct{Names: []string{"n"}, Struct: types.StructType{
		Types: []types.Type{&types.Int64Type{Nullability: types.NullabilityNullable}},
	}})
	p := must(b.Plan(must(b.Fetch(numbers, 10, 3)), []string{"n"}))

	rows := must(substrait.Query(ctx, db, must(p.ToProto())))
	defer rows.Close()
	for rows.Next() {
		fmt.Println(rows.RecordBatch().Column(0))
	}
	fmt.Println(rows.Err())
	// Output:
	// [10 11 12]
	// <nil>
}
