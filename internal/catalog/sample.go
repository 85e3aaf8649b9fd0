package catalog

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/braid/braid/internal/vector"
)

const sampleRows = 1024

// sample is a uniform sample. Every row draws a lot between 0 and 1, and the rows with the lowest lots are kept,
// so samples of any sizes merge.
type sample struct {
	rows *vector.Batch // nil when there are none
	lots []float64
}

// draw returns views of the rows of b that may get into s. It skips from one to the next, and draws no other lots.
func (s sample) draw(b *block) sample {
	limit := min(1, 1.25*sampleRows/float64(b.rows))
	if len(s.lots) >= sampleRows {
		limit = min(limit, slices.Max(s.lots))
	}
	var drawn sample
	var sel []uint32
	for row := 0.0; ; row++ {
		if row += math.Floor(rand.ExpFloat64() / -math.Log1p(-limit)); row >= float64(b.rows) {
			break
		}
		sel, drawn.lots = append(sel, uint32(row)), append(drawn.lots, rand.Float64()*limit)
	}
	if sel != nil {
		drawn.rows = vector.NewBatch(len(b.columns))
		drawn.rows.Len = len(sel)
		for i := range b.columns {
			b.columns[i].read(drawn.rows.Columns[i], 0, b.rows, sel, new([]uint32))
		}
	}
	return drawn
}

// merged changes neither sample, and keeps no view of t.
func (s sample) merged(t sample, types []vector.Type) sample {
	if len(t.lots) == 0 || len(s.lots) >= sampleRows && slices.Min(t.lots) > slices.Max(s.lots) {
		return s
	}
	limit := 1.0
	if len(s.lots)+len(t.lots) > sampleRows {
		lots := slices.Concat(s.lots, t.lots)
		slices.Sort(lots)
		limit = lots[sampleRows-1]
	}
	var both sample
	rows := vector.NewBatchBuilder(types, nil)
	rows.Expect(min(len(s.lots)+len(t.lots), sampleRows))
	for _, part := range []sample{s, t} {
		sel := make([]uint32, 0, len(part.lots))
		for i, lot := range part.lots {
			if lot <= limit {
				sel, both.lots = append(sel, uint32(i)), append(both.lots, lot)
			}
		}
		if len(sel) > 0 {
			rows.AppendRows(part.rows, sel)
		}
	}
	both.rows = rows.Batch()
	return both
}
