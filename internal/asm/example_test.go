package asm_test

import (
	"fmt"

	"github.com/braid/braid/internal/asm"
)

// SELECT sum(price) WHERE quantity BETWEEN 10 AND 20, as a mask, a selection, a gather and a sum.
func Example() {
	quantity := []int8{5, 12, 20, 31, 10}
	price := []int32{100, 250, 75, 900, 40}

	mask := make([]uint64, 1)
	asm.MaskRange(mask, quantity, 10, 20)
	rows := make([]uint32, 64*len(mask))
	rows = rows[:asm.MaskToSel(rows, mask)]
	kept := make([]int32, len(rows))
	asm.Gather(kept, price, rows)

	fmt.Println(rows, asm.Sum(kept))
	// Output: [1 2 4] 365
}
