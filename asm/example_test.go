package asm_test

import (
	"fmt"
	"slices"

	"github.com/braid/braid/asm"
)

func Example() {
	keys := []uint64{7, 8, 9, 7}
	hashes, parts := make([]uint64, len(keys)), make([]uint32, len(keys))
	asm.Hash64(hashes, keys, 0)
	asm.Partition(parts, hashes, 4)
	fmt.Println(hashes[0] == asm.HashBytes([]byte{7, 0, 0, 0, 0, 0, 0, 0}, 0), parts[0] == parts[3])
	fmt.Printf("%x\n", asm.HashBytes(nil, 0))
	fmt.Println(slices.Contains([]string{"avx512", "avx2", "neon", "none"}, asm.Level()))
	// Output:
	// true true
	// ef46db3751d8e999
	// true
}
