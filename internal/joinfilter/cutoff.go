package joinfilter

import (
	"math"
	"math/bits"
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

// Lower says that no row after one with this key is needed. If it is the only key, neither is another row with it.
func (c *Cutoff) Lower(key vector.Value, only bool) {
	word := c.wordOf(key)
	if only && !key.Null && keys.HasOrderedWords(key.Type.Layout()) && word > math.MinInt64 {
		word--
	}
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
	word := c.word.Load()
	if *scratch = memory.Resize(*scratch, v.Len); v.Layout == vector.LayoutString && v.Valid == nil {
		c.stringWords(*scratch, vector.Flat[vector.Str](v), word)
	} else {
		keys.CoarseWords(*scratch, v, c.descending, c.nullsFirst)
	}
	asm.MaskRange(mask, *scratch, math.MinInt64, word)
}

// stringWords reads past the four bytes of a view only where they are the cutoff's.
func (c *Cutoff) stringWords(words []int64, values []vector.Str, cutoff int64) {
	flip := uint64(1 << 63)
	if c.descending {
		flip = ^flip
	}
	for i := range values {
		if words[i] = int64(bits.ReverseBytes64(values[i].Head>>32) ^ flip); words[i]>>32 == cutoff>>32 {
			words[i] = int64(values[i].Prefix() ^ flip)
		}
	}
}
