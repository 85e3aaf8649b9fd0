package spill

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/braid/braid/internal/memory"
	"github.com/braid/braid/internal/vector"
)

// spilling returns partitions of one string column that always go to disk, and a row for them.
func spilling(t *testing.T, text string) (*Partitioned, *vector.Batch) {
	policy := Policy{Memory: memory.NewPool(0).NewAccount("the test"), Dir: NewDir(t.TempDir(), 0), Always: true}
	t.Cleanup(policy.Memory.Close)
	t.Cleanup(policy.Dir.Close)
	b := vector.NewBatch(1)
	b.Len = 1
	b.Columns[0].SetConst(vector.Value{Type: vector.Varchar, Text: text}, 1)
	return NewPartitioned([]vector.Type{vector.Varchar}, policy), b
}

func TestSpillingStopsWithTheQuery(t *testing.T) {
	p, b := spilling(t, "a row")
	p.policy.Canceled = func() error { return context.Canceled }
	if err := p.AddRun(b, []uint8{0}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want a cancellation", err)
	}
}

func TestAFewWideRowsSpill(t *testing.T) {
	p, b := spilling(t, strings.Repeat("x", 2<<20))
	for range 5 {
		if err := p.Add(b, []uint64{0}); err != nil {
			t.Fatal(err)
		}
	}
	if p.policy.Dir.Written() == 0 {
		t.Error("the rows are all still staged in memory")
	}
}

func TestSiblingsShareOneFile(t *testing.T) {
	p, b := spilling(t, "a row")
	buffers := []*Buffer{NewBuffer(p.types, p.policy)}
	for i := range 100 {
		buffers = append(buffers, buffers[0].Sibling())
		if err := errors.Join(buffers[i].Append(b), buffers[i].Seal()); err != nil {
			t.Fatal(err)
		}
	}
	buffers[0].Release()
	got, err := buffers[99].Chunk(0, new(Reader))
	if err != nil || got.Columns[0].Value(0).Text != "a row" || len(p.policy.Dir.files) != 1 {
		t.Errorf("got the error %v, with %d files", err, len(p.policy.Dir.files))
	}
}
