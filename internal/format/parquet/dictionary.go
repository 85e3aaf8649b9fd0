package parquet

import (
	"errors"

	"github.com/braid/braid/internal/asm"
	"github.com/braid/braid/internal/vector"
	"github.com/braid/braid/sqlerr"
)

// dictionary is the decoded dictionary page of a chunk.
type dictionary struct {
	id      uint64 // 0 until the chunk's dictionary is loaded
	size    int
	entries vector.Vector // size of them, and one more for NULL once a page needs it
	page    buffer        // which strings point into
	room    buffer
}

func (c *chunkReader) loadDictionary(h *pageHeader, at int64) error {
	d := &c.dictionary
	switch {
	case d.id != 0:
		return errors.New("a chunk has two dictionaries")
	case h.encoding != encodingPlain && h.encoding != encodingPlainDictionary || c.leaf.physical == typeBoolean:
		return sqlerr.Unsupported("a dictionary of type %s in encoding number %d", c.leaf.typ, h.encoding)
	}
	body, err := c.readBody(h, at, &d.page)
	if err != nil {
		return err
	}
	decoded := &c.earlier
	if _, err := c.leaf.decode(c.aligned(body), h.values, &c.converted, decoded); err != nil {
		return err
	}
	layout, bounds := decoded.Layout, vector.Bounds{}
	if layout.IsInt() {
		bounds = decoded.IntBounds()
		layout = bounds.Layout()
	}
	width := layout.Width()
	data := d.room.take((h.values + 1) * width)
	decoded.CopyTo(data, layout)
	// The place for NULL repeats the first entry, to stay within the bounds.
	clear(data[h.values*width:])
	copy(data[h.values*width:], data)
	d.entries.Wrap(c.leaf.typ, layout, h.values, data[:h.values*width])
	d.entries.Bounds = bounds
	d.id, d.size = vector.NewDictionaryID(), h.values
	return nil
}

// nullCode returns the code of NULL. The first call adds that entry, which makes it another dictionary.
func (d *dictionary) nullCode() uint32 {
	if e := &d.entries; e.Stored == d.size {
		e.Len, e.Stored, e.Data = d.size+1, d.size+1, e.Data[:(d.size+1)*e.Layout.Width()]
		e.MutableValid().Clear(d.size)
		d.id = vector.NewDictionaryID()
	}
	return uint32(d.size)
}

// check makes sure that codes of a bit width name entries.
func (d *dictionary) check(codes []uint32, width uint) error {
	switch {
	case len(codes) == 0:
		return nil
	case d.id == 0:
		return errors.New("a page needs a dictionary, and its chunk has none")
	case 1<<width <= d.size:
		return nil
	}
	if lo, hi := asm.MinMax(vector.AsSlice[int32](vector.AsBytes(codes))); lo < 0 || int(hi) >= d.size {
		return errors.New("a code lies outside its dictionary")
	}
	return nil
}

// view makes out the entries that the codes name, and keeps the codes.
func (d *dictionary) view(codes []uint32, out *vector.Vector) {
	out.Select(&d.entries, codes)
	out.Dictionary = d.id
}
