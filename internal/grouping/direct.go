package grouping

import (
	"math"
	"slices"

	"github.com/braid/braid/internal/asm"
	"github.com/braid/braid/internal/memory"
	"github.com/braid/braid/internal/vector"
)

const (
	absent = math.MaxUint32
	// maxCodes bounds the direct array. Beyond it, clearing costs more than hashing.
	maxCodes = 1 << 23
)

// direct finds groups by indexing an array with a code made of all keys.
//
// Over integers alone it is complete: a code that it lacks is a new group. With a dictionary among the
// keys it is a cache in front of the hash slots, since the next dictionary numbers the same strings anew.
type direct struct {
	disabled bool
	domains  []domain // empty while ids is not in use
	wanted   []domain
	leaders  []int
	complete bool
	ids      []uint32
	// credit is the rows seen less the work spent on laying out ids. It keeps that work in proportion.
	credit int

	codes, column []int32
	mask          []uint64
	missing       []uint32
	resolved      []uint32
}

// domain is the values of one key: size integers from min, or a dictionary's codes. With nulls, one more.
type domain struct {
	min, size  int64
	dictionary uint64
	nulls      bool
	// behind is how many keys earlier the one is whose codes this key shares, or 0. It then adds nothing to the code.
	behind int
}

func (d domain) codes() int64 {
	if d.nulls {
		return d.size + 1
	}
	return d.size
}

func (d domain) covers(e domain) bool {
	return d.dictionary == e.dictionary && d.behind == e.behind && (d.nulls || !e.nulls) && d.min <= e.min && e.min+(e.size-1) <= d.min+(d.size-1)
}

func rangeOf(v *vector.Vector) (domain, bool) {
	if !v.Layout.IsInt() {
		return domain{}, false
	}
	bounds := v.IntBounds()
	span := uint64(bounds.Max - bounds.Min)
	const far = 1 << 61 // keeps sums of bounds and sizes from wrapping
	return domain{min: bounds.Min, size: int64(span) + 1, nulls: v.Valid != nil}, span < maxCodes && bounds.Min > -far && bounds.Max < far
}

// want finds the domains of a batch's keys, and reports whether each has one.
func (d *direct) want(columns []*vector.Vector) bool {
	d.wanted, d.leaders = d.wanted[:0], findLeaders(d.leaders, columns)
	for i, column := range columns {
		wanted, ok := domain{size: int64(column.Stored), dictionary: column.Dictionary}, true
		if leader := d.leaders[i]; leader == uncoded {
			wanted, ok = rangeOf(column)
		} else if leader < i {
			wanted.size, wanted.behind = 1, i-leader
		}
		if !ok {
			return false
		}
		d.wanted = append(d.wanted, wanted)
	}
	return true
}

func codeCount(domains []domain) int {
	count := int64(1)
	for _, d := range domains {
		if d.codes() > maxCodes {
			return maxCodes + 1
		}
		count = min(count*d.codes(), maxCodes+1)
	}
	return int(count)
}

func (t *index) findDirect(in *vector.Batch) bool {
	d := &t.direct
	if d.disabled {
		return false
	}
	d.credit += in.Len
	if !d.want(in.Columns) || !slices.EqualFunc(d.domains, d.wanted, domain.covers) && !t.layOut() {
		d.domains = d.domains[:0]
		return false
	}

	codes := d.encode(in)
	asm.Gather(t.ids, d.ids, codes)
	words := vector.BitmapWords(in.Len)
	d.mask, d.missing = memory.Resize(d.mask, words), memory.Resize(d.missing, 64*words)
	asm.MaskRange(d.mask, vector.AsSlice[int32](vector.AsBytes(t.ids)), -1, -1)
	if missing := d.missing[:asm.MaskToSel(d.missing, d.mask)]; len(missing) > 0 {
		t.addMissing(in, codes, missing)
		asm.Gather(t.ids, d.ids, codes)
	}
	return true
}

// addMissing finds a group for each code that the array lacks.
func (t *index) addMissing(in *vector.Batch, codes, missing []uint32) {
	d := &t.direct
	ids, next, n := d.ids, uint32(t.Len()), 0
	for _, row := range missing {
		id, isNew := ids[codes[row]], 0
		if id == absent {
			id, isNew = next+uint32(n), 1
		}
		ids[codes[row]], missing[n] = id, row
		n += isNew
	}
	if missing = missing[:n]; d.complete {
		t.groups.AppendRows(in, missing)
		return
	}
	t.view.Select(in, missing)
	d.resolved = memory.Resize(d.resolved, n)
	t.findHashed(t.view, d.resolved)
	for i, row := range missing {
		ids[codes[row]] = d.resolved[i]
	}
}

// layOut makes an array that covers the wanted domains, if that is worth its cost.
func (t *index) layOut() bool {
	d := &t.direct
	d.complete = true
	for _, wanted := range d.wanted {
		d.complete = d.complete && wanted.dictionary == 0
	}
	d.domains = append(d.domains[:0], d.wanted...)
	if t.Len() > 0 {
		for i, stored := range t.Keys().Columns {
			if wanted := &d.domains[i]; wanted.dictionary == 0 {
				known, ok := rangeOf(stored)
				if !ok {
					return false
				}
				end := max(wanted.min+wanted.size, known.min+known.size)
				wanted.min, wanted.nulls = min(wanted.min, known.min), wanted.nulls || known.nulls
				// Keys that have moved on, as sorted ones do, will move further.
				if wanted.size = end - wanted.min; len(d.domains) == 1 && end > known.min+known.size && wanted.size < maxCodes {
					wanted.size = min(3*wanted.size, maxCodes-1)
				}
			}
		}
	}
	count := codeCount(d.domains)
	cost := count / 64
	if d.complete {
		cost += t.Len() / 8
	}
	if count > maxCodes || cost > d.credit+256 || int64(4*count) > t.memory.Limit()/64 {
		return false
	}
	d.credit -= cost
	if count > cap(d.ids) {
		memory.Free(t.memory, d.ids)
		d.ids = memory.Make[uint32](t.memory, count)
	}
	d.ids = d.ids[:count]
	asm.Fill(d.ids, absent)
	for lo := 0; d.complete && lo < t.Len(); lo += vector.BatchSize {
		t.view.Slice(t.Keys(), lo, min(lo+vector.BatchSize, t.Len()))
		for i, code := range d.encode(t.view) {
			d.ids[code] = uint32(lo + i)
		}
	}
	return true
}

// encode returns each row's place in the array.
func (d *direct) encode(in *vector.Batch) []uint32 {
	d.codes, d.column = memory.Resize(d.codes, in.Len), memory.Resize(d.column, in.Len)
	for i, v := range in.Columns {
		dom, into := d.domains[i], d.column
		if i == 0 {
			into = d.codes
		}
		switch {
		case dom.behind > 0:
			continue
		case dom.dictionary != 0 && i == 0 && !slices.ContainsFunc(d.domains[1:], func(e domain) bool { return e.behind == 0 }):
			return v.Sel
		case dom.dictionary != 0 && i == 0:
			copy(vector.AsBytes(into), vector.AsBytes(v.Sel))
		case dom.dictionary != 0:
			into = vector.AsSlice[int32](vector.AsBytes(v.Sel))
		default:
			// Offsets are small, so 32-bit arithmetic that wraps gets them right.
			v.Densify()
			v.CopyTo(vector.AsBytes(into), vector.LayoutInt32)
			asm.MulAdd(into, into, 1, -int32(dom.min))
			for row := 0; v.Valid != nil && row < len(into); row++ {
				if !v.Valid.Has(row) {
					into[row] = int32(dom.size)
				}
			}
		}
		if i > 0 {
			asm.MulAdd(d.codes, d.codes, int32(dom.codes()), 0)
			asm.Add(d.codes, d.codes, into)
		}
	}
	return vector.AsSlice[uint32](vector.AsBytes(d.codes))
}
