package joinfilter

import (
	"math"
	"sync/atomic"

	"github.com/braid/braid/internal/asm"
	"github.com/braid/braid/internal/keys"
	"github.com/braid/braid/internal/memory"
	"github.com/braid/braid/internal/vector"
	"github.com/braid/braid/plan"
)

// Cutoff is the first key of the last row that a top-N needs so far, as one of keys.CoarseWords.
// It moves while the scans that heed it run, and so never leaves its node.
type Cutoff struct {
	descending, nullsFirst bool
	word                   atomic.Int64
}

// NewCutoff returns a cutoff that passes every row.
func NewCutoff(descending, nullsFirst bool) *Cutoff {
	c := &Cutoff{descending: descending, nullsFirst: nullsFirst}
	c.word.Store(math.MaxInt64)
	return c
}

// Filter returns a filter that passes the rows that are not past the cutoff at the time.
func (c *Cutoff) Filter() *Filter { return &Filter{cutoff: c} }

func (c *Cutoff) wordOf(x vector.Value) int64 {
	var v vector.Vector
	var word [1]int64
	v.SetConst(x, 1)
	keys.CoarseWords(word[:], &v, c.descending, c.nullsFirst)
	return word[0]
}

// Lower says that no row after one with this key is needed.
func (c *Cutoff) Lower(key vector.Value) {
	word := c.wordOf(key)
	for old := c.word.Load(); word < old && !c.word.CompareAndSwap(old, word); {
		old = c.word.Load()
	}
}

// Best is the least word that a block with these statistics can hold.
func (c *Cutoff) Best(stats plan.ColumnStats) int64 {
	first := stats.Min
	if c.descending {
		first = stats.Max
	}
	if first == nil || c.nullsFirst && !stats.NoNulls {
		return math.MinInt64
	}
	return c.wordOf(*first)
}

// Mask marks the rows that are not past the cutoff.
func (c *Cutoff) Mask(mask []uint64, v *vector.Vector, scratch *[]int64) {
	*scratch = memory.Resize(*scratch, v.Len)
	keys.CoarseWords(*scratch, v, c.descending, c.nullsFirst)
	asm.MaskRange(mask, *scratch, math.MinInt64, c.word.Load())
}
