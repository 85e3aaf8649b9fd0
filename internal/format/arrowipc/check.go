package arrowipc

// Checker vets the messages of one stream before the library reads them, since that trusts their lengths and counts.
type Checker struct{ schema message }

// Check returns an error unless decoding a message stays within its bytes, and takes memory in proportion to them.
func (c *Checker) Check(metadata, body []byte) error {
	m, err := checkMessage(metadata)
	if err != nil {
		return err
	}
	needs := c.schema.parts
	if m.kind == kindDictionary {
		needs = c.schema.dictionaries[m.dictionary]
	}
	switch {
	case m.body > int64(len(body)):
		return errShort
	case m.kind == kindSchema && c.schema.kind == 0:
		c.schema = m
	case m.kind == kindSchema || c.schema.kind == 0:
		return errSchemas
	case m.parts.nodes < needs.nodes || m.parts.buffers < needs.buffers || m.parts.views < needs.views:
		return errMetadata
	}
	return m.checkBody(body)
}

// parts counts what a batch has, or what a schema asks of one.
type parts struct {
	nodes   int64
	buffers int64 // without those that hold the text of string views
	views   int64 // arrays of string views
}

func (p parts) plus(q parts) parts {
	return parts{p.nodes + q.nodes, p.buffers + q.buffers, p.views + q.views}
}

// The format's numbers for the types whose arrays have other than two buffers.
const (
	typeNull          = 1
	typeBinary        = 4
	typeUtf8          = 5
	typeStruct        = 13
	typeUnion         = 14
	typeFixedSizeList = 16
	typeLargeBinary   = 19
	typeLargeUtf8     = 20
	typeRunEnds       = 22
	typeBinaryView    = 23
	typeUtf8View      = 24
	typeListView      = 25
	typeLargeListView = 26
)

// partsOf is what an array of a type has, without its children.
func partsOf(kind int64) parts {
	switch kind {
	case typeNull, typeRunEnds:
		return parts{1, 0, 0}
	case typeStruct, typeFixedSizeList:
		return parts{1, 1, 0}
	case typeBinary, typeUtf8, typeLargeBinary, typeLargeUtf8, typeListView, typeLargeListView:
		return parts{1, 3, 0}
	case typeBinaryView, typeUtf8View:
		return parts{1, 2, 1}
	}
	return parts{1, 2, 0}
}
