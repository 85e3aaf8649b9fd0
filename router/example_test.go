package router_test

import (
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/braid/braid/router"
)

func Example() {
	schema := arrow.NewSchema([]arrow.Field{{Name: "shop", Type: arrow.BinaryTypes.String}}, nil)
	const shops = `[{"shop": "north"}, {"shop": "south"}, {"shop": "east"}, {"shop": "north"}, {"shop": "west"}]`
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(shops))
	if err != nil {
		panic(err)
	}
	fmt.Println(router.ByHash(batch, []int{0}, 2, 1))
	// Output: [[1 4] [0 2 3]] <nil>
}
