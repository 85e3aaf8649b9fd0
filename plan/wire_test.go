package plan

import (
	"strings"
	"testing"

	"github.com/braid/braid/vector"
)

func TestPlanSurvivesTheWire(t *testing.T) {
	p := New(2, 1, 3)
	rows := func() Stage {
		s := p.AddSource(Values{Rows: [][]*Expr{{Constant(vector.TextValue("\xff"))}}}, []vector.Type{vector.Varchar})
		return p.AddRouted(s, Output{Kind: RoundRobin}, Noop{}, s.Types)
	}
	joined := p.AddJoin(rows(), rows(), HashJoiner{LeftKeys: []int{0}, RightKeys: []int{0}}, Hashed)
	p.Finalize(p.Limit(p.Project(joined, nil), 0, 0), nil)
	wire, err := p.Marshal()
	if err != nil {
		t.Fatal(err)
	}
	back, err := Unmarshal(wire)
	if err != nil || back.JSON(nil) != p.JSON(nil) {
		t.Fatalf("the plan came back changed: %v", err)
	}
	if _, err := Unmarshal(wire[:len(wire)/2]); err == nil {
		t.Error("half a plan was accepted")
	}
	wire[len(magic)]++
	if _, err := Unmarshal(wire); err == nil || !strings.Contains(err.Error(), "wire version") {
		t.Errorf("another version gave %v", err)
	}
}
