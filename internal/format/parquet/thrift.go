package parquet

import (
	"encoding/binary"
	"errors"
)

// The types of Thrift's compact protocol.
const (
	thriftTrue = iota + 1
	thriftFalse
	thriftByte
	thriftInt16
	thriftInt32
	thriftInt64
	thriftDouble
	thriftBinary
	thriftList
	thriftSet
	thriftMap
	thriftStruct
)

var errThrift = errors.New("its metadata is malformed")

// thriftReader reads the compact protocol. After an error it reads zeros, which end every loop.
type thriftReader struct {
	data []byte
	err  error
}

func (r *thriftReader) fail(err error) {
	if r.data = nil; r.err == nil {
		r.err = err
	}
}

func (r *thriftReader) drop(n uint64) {
	if n > uint64(len(r.data)) {
		r.fail(errShort)
		return
	}
	r.data = r.data[n:]
}

func (r *thriftReader) octet() (b byte) {
	if len(r.data) > 0 {
		b = r.data[0]
	}
	r.drop(1)
	return b
}

func (r *thriftReader) unsigned() uint64 {
	x, n := binary.Uvarint(r.data)
	switch {
	case n == 0:
		r.fail(errShort)
	case n < 0:
		r.fail(errThrift)
	default:
		r.data = r.data[n:]
	}
	return x
}

func (r *thriftReader) signed() int64 {
	x := r.unsigned()
	return int64(x>>1) ^ -int64(x&1)
}

// field moves *id to the next field of a struct and returns its type, or 0 at the struct's end.
func (r *thriftReader) field(id *int64) byte {
	b := r.octet()
	if *id += int64(b >> 4); b != 0 && b>>4 == 0 {
		*id = r.signed()
	}
	return b & 15
}

// skip passes over a field's value.
func (r *thriftReader) skip(kind byte, depth int) {
	const deepest = 32
	if depth > deepest {
		r.fail(errThrift)
		return
	}
	switch kind {
	case thriftTrue, thriftFalse:
	case thriftByte:
		r.drop(1)
	case thriftInt16, thriftInt32, thriftInt64:
		r.unsigned()
	case thriftDouble:
		r.drop(8)
	case thriftBinary:
		r.drop(r.unsigned())
	case thriftList, thriftSet:
		head := r.octet()
		n := uint64(head >> 4)
		if n == 15 {
			n = r.unsigned()
		}
		for ; n > 0 && r.err == nil; n-- {
			r.skip(max(head&15, thriftByte), depth+1) // an element that is a flag takes a byte
		}
	case thriftMap:
		if n := r.unsigned(); n > 0 {
			for kinds := r.octet(); n > 0 && r.err == nil; n-- {
				r.skip(max(kinds>>4, thriftByte), depth+1)
				r.skip(max(kinds&15, thriftByte), depth+1)
			}
		}
	case thriftStruct:
		var id int64
		for kind := r.field(&id); kind != 0; kind = r.field(&id) {
			r.skip(kind, depth+1)
		}
	default:
		r.fail(errThrift)
	}
}

// The kinds of page.
const (
	pageData       = 0
	pageDictionary = 2
	pageDataV2     = 3
)

type pageHeader struct {
	kind, size, storedSize int // size is that after decompression
	values, encoding       int // values counts NULLs too
	checksum               uint32
	hasChecksum            bool

	definitionEncoding, repetitionEncoding int  // of version 1
	definitionBytes, repetitionBytes       int  // of version 2
	uncompressed                           bool // of version 2
}

// parse reads the header that data begins with, and returns its length.
func (h *pageHeader) parse(data []byte) (int, error) {
	*h = pageHeader{kind: -1}
	r := thriftReader{data: data}
	var id int64
	for kind := r.field(&id); kind != 0; kind = r.field(&id) {
		switch {
		case kind == thriftInt32 && id == 1:
			h.kind = int(int32(r.signed()))
		case kind == thriftInt32 && id == 2:
			h.size = int(int32(r.signed()))
		case kind == thriftInt32 && id == 3:
			h.storedSize = int(int32(r.signed()))
		case kind == thriftInt32 && id == 4:
			h.checksum, h.hasChecksum = uint32(r.signed()), true
		case kind == thriftStruct && (id == 5 || id == 7):
			f := r.numbers()
			h.values, h.encoding, h.definitionEncoding, h.repetitionEncoding = f[1], f[2], f[3], f[4]
		case kind == thriftStruct && id == 8:
			f := r.numbers()
			h.values, h.encoding, h.definitionBytes, h.repetitionBytes, h.uncompressed = f[1], f[4], f[5], f[6], f[7] != 0
		default:
			r.skip(kind, 0)
		}
	}
	levels := h.definitionBytes + h.repetitionBytes
	if min(h.kind, h.size, h.storedSize, h.values, h.definitionBytes, h.repetitionBytes) < 0 || levels > min(h.size, h.storedSize) {
		r.fail(errors.New("a page header has impossible sizes"))
	}
	return len(data) - len(r.data), r.err
}

// numbers reads the first fields of a struct by id: integers as they are, and 1 for a flag that is false.
func (r *thriftReader) numbers() (fields [8]int) {
	var id int64
	for kind := r.field(&id); kind != 0; kind = r.field(&id) {
		switch wanted := id >= 0 && id < int64(len(fields)); {
		case wanted && kind == thriftInt32:
			fields[id] = int(int32(r.signed()))
		case wanted && kind == thriftFalse:
			fields[id] = 1
		default:
			r.skip(kind, 1)
		}
	}
	return fields
}

// append writes the header of a dictionary page or of a version 1 data page.
func (h *pageHeader) append(dst []byte) []byte {
	dst = appendNumbers(dst, h.kind, h.size, h.storedSize)
	if h.kind == pageDictionary {
		dst = appendNumbers(append(dst, (7-3)<<4|thriftStruct), h.values, h.encoding)
	} else {
		dst = appendNumbers(append(dst, (5-3)<<4|thriftStruct), h.values, h.encoding, encodingRLE, encodingRLE)
	}
	return append(dst, 0, 0)
}

// appendNumbers writes 32-bit fields whose ids follow one another.
func appendNumbers(dst []byte, numbers ...int) []byte {
	for _, x := range numbers {
		dst = binary.AppendVarint(append(dst, 1<<4|thriftInt32), int64(x))
	}
	return dst
}
