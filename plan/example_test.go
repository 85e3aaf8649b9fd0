package plan_test

import (
	"fmt"

	"github.com/braid/braid/plan"
	"github.com/braid/braid/vector"
)

type table string

func (t table) Describe() string { return string(t) }

// A join by hash on two nodes.
func Example() {
	p := plan.New(1, 2)
	read := func(t table) plan.Stage {
		shares := []plan.Share{{Node: 1, Source: t}, {Node: 2, Source: t}}
		return p.AddReaders(shares, plan.TableReader{Columns: []int{0}}, []vector.Type{vector.BigInt})
	}
	joiner := plan.HashJoiner{LeftKeys: []int{0}, RightKeys: []int{0}, LeftOutput: []int{0}}
	p.Finalize(p.AddJoin(read("orders"), read("customers"), joiner, plan.Hashed), []string{"id"})
	for _, processor := range p.Processors {
		fmt.Println(processor.Node, plan.CoreName(processor.Core), processor.Output.Kind)
	}
	// Output:
	// 1 TableReader BY_HASH
	// 2 TableReader BY_HASH
	// 1 TableReader BY_HASH
	// 2 TableReader BY_HASH
	// 1 HashJoiner PASS_THROUGH
	// 2 HashJoiner PASS_THROUGH
	// 1 Noop PASS_THROUGH
}
