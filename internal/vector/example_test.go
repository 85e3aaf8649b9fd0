package vector_test

import (
	"fmt"

	"github.com/braid/braid/internal/vector"
)

func Example() {
	var column, picked vector.Vector
	copy(vector.Make[int64](&column, vector.BigInt, 4), []int64{10, 20, 30, 40})
	column.SetNull(1)

	picked.Select(&column, []uint32{3, 1, 0}) // a view, which copies no values
	values := vector.Flat[int64](&picked)
	fmt.Println(values[0], picked.IsNull(1), values[2])

	batch := vector.Batch{Len: picked.Len, Columns: []*vector.Vector{&picked}}
	record, err := batch.ToArrow(vector.ArrowSchema([]vector.Field{{Name: "n", Type: vector.BigInt}}))
	fmt.Println(record.Column(0), err)
	// Output:
	// 40 true 10
	// [40 (null) 10] <nil>
}
