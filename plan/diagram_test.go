package plan

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/braid/braid/vector"
)

type drawnTable string

func (t drawnTable) Describe() string { return string(t) }

// randomJoins joins tables in a tree of any shape, on three nodes.
func randomJoins(random *rand.Rand, tables int, name string) *PhysicalPlan {
	p := New(1, 2, 3)
	var join func(n int) Stage
	join = func(n int) Stage {
		if t := drawnTable(name); n == 1 {
			return p.AddReaders([]Share{{1, t}, {2, t}, {3, t}}, TableReader{Columns: []int{0}}, []vector.Type{vector.BigInt})
		}
		left := 1 + random.IntN(n-1)
		return p.AddJoin(join(left), join(n-left), HashJoiner{LeftKeys: []int{0}, RightKeys: []int{0}, LeftOutput: []int{0}}, Hashed)
	}
	p.Finalize(join(tables), []string{"id"})
	return p
}

func TestDiagramsShowEverythingAndKeepTextAsText(t *testing.T) {
	const name = `</title><script>"\N`
	p := randomJoins(rand.New(rand.NewPCG(1, 1)), 2, name)
	profile := p.NewProfile()
	profile.Processors[7] = ProcessorProfile{Rows: 12345, Time: time.Second}
	profile.Processors[0].Time = time.Millisecond
	html, dot := p.HTML(profile, name), p.Dot(profile)
	for _, c := range []struct {
		text, part string
		count      int
	}{
		{html, `class="chip `, 10}, {html, `class="wire LOCAL"`, 7}, {html, `class="wire REMOTE"`, 14},
		{html, `id="stage6" class="stage costliest"`, 1}, {html, "COSTLIEST", 1}, {html, "12.3k rows", 2},
		{html, "<script", 0}, {html, "ZgotmplZ", 0}, {html, "</html>", 1}, {p.HTML(nil, ""), "</html>", 1}, {p.HTML(nil, ""), "COSTLIEST", 0},
		{dot, " -> ", 21}, {dot, "style=dashed", 14}, {dot, "subgraph", 3}, {dot, "COSTLIEST", 3}, {dot, `\"\\N`, 6},
	} {
		if got := strings.Count(c.text, c.part); got != c.count {
			t.Errorf("%q appears %d times, not %d", c.part, got, c.count)
		}
	}
}

func TestCardsNeverOverlap(t *testing.T) {
	const width = 300
	for seed := range uint64(50) {
		p := randomJoins(rand.New(rand.NewPCG(seed, 2)), 40, "t")
		d := p.diagram(nil)
		cards, right, _ := arrange([]*card{d.cards(d.stageOf(len(p.Processors)-1), map[int]bool{})}, width)
		if len(cards) != len(d.stages) {
			t.Fatalf("seed %d: %d cards for %d stages", seed, len(cards), len(d.stages))
		}
		for i, c := range cards {
			if c.X < 0 || c.X+width > right || i > 0 && cards[i-1].Y == c.Y && cards[i-1].X+width > c.X {
				t.Fatalf("seed %d: stage %d is misplaced", seed, c.ID)
			}
		}
	}
}
