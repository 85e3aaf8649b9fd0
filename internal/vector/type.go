package vector

import (
	"fmt"
	"slices"
	"strings"
)

// Kind is a family of SQL types. Its numbers travel in plans, so new kinds go at the end.
type Kind uint8

// The kinds of type. KindNull is the type of a bare NULL.
const (
	KindNull Kind = iota
	KindBoolean
	KindTinyInt
	KindSmallInt
	KindInteger
	KindBigInt
	KindUTinyInt
	KindUSmallInt
	KindUInteger
	KindUBigInt
	KindHugeInt
	KindFloat
	KindDouble
	KindDecimal
	KindDate        // days since 1970
	KindTime        // microseconds since midnight
	KindTimestamp   // microseconds since 1970
	KindTimestampTZ // microseconds since 1970, UTC
	KindTimestampNS // nanoseconds since 1970
	KindInterval
	KindUUID // 128 bits with the top one flipped, so that signed order is byte order
	KindVarchar
	KindBlob
	KindList
	KindStruct
	KindMap // a list of STRUCT(key, value)
)

// Layout is how values lie in memory. The integer layouts are ordered by width.
type Layout uint8

// The layouts. Every integer is stored signed: an unsigned type takes the next wider layout.
const (
	LayoutInt8 Layout = iota
	LayoutInt16
	LayoutInt32
	LayoutInt64
	LayoutInt128
	LayoutFloat32
	LayoutFloat64
	LayoutInterval
	LayoutString
	LayoutList
	LayoutStruct
)

var layoutWidths = [...]int{1, 2, 4, 8, 16, 4, 8, 16, 16, 8, 0}

// Width is the size of one value in bytes.
func (l Layout) Width() int { return layoutWidths[l] }

// IsInt reports whether the layout is an integer of at most 64 bits.
func (l Layout) IsInt() bool { return l <= LayoutInt64 }

var kinds = [...]struct {
	name   string
	layout Layout
}{
	KindNull: {`"NULL"`, LayoutInt8}, KindBoolean: {"BOOLEAN", LayoutInt8},
	KindTinyInt: {"TINYINT", LayoutInt8}, KindSmallInt: {"SMALLINT", LayoutInt16},
	KindInteger: {"INTEGER", LayoutInt32}, KindBigInt: {"BIGINT", LayoutInt64},
	KindUTinyInt: {"UTINYINT", LayoutInt16}, KindUSmallInt: {"USMALLINT", LayoutInt32},
	KindUInteger: {"UINTEGER", LayoutInt64}, KindUBigInt: {"UBIGINT", LayoutInt128},
	KindHugeInt: {"HUGEINT", LayoutInt128}, KindFloat: {"FLOAT", LayoutFloat32},
	KindDouble: {"DOUBLE", LayoutFloat64}, KindDecimal: {"DECIMAL", LayoutInt64},
	KindDate: {"DATE", LayoutInt32}, KindTime: {"TIME", LayoutInt64},
	KindTimestamp: {"TIMESTAMP", LayoutInt64}, KindTimestampTZ: {"TIMESTAMP WITH TIME ZONE", LayoutInt64},
	KindTimestampNS: {"TIMESTAMP_NS", LayoutInt64}, KindInterval: {"INTERVAL", LayoutInterval},
	KindUUID: {"UUID", LayoutInt128}, KindVarchar: {"VARCHAR", LayoutString}, KindBlob: {"BLOB", LayoutString},
	KindList: {"LIST", LayoutList}, KindStruct: {"STRUCT", LayoutStruct}, KindMap: {"MAP", LayoutList},
}

// Type is a SQL type. The zero Type is that of a bare NULL.
type Type struct {
	Kind             Kind
	Precision, Scale uint8   // of a DECIMAL
	Fields           []Field // a STRUCT's fields, or the one element of a LIST or MAP
}

// Field is a named column or STRUCT field.
type Field struct {
	Name string
	Type Type
}

// The types that take no parameters.
var (
	Null        = Type{Kind: KindNull}
	Boolean     = Type{Kind: KindBoolean}
	TinyInt     = Type{Kind: KindTinyInt}
	SmallInt    = Type{Kind: KindSmallInt}
	Integer     = Type{Kind: KindInteger}
	BigInt      = Type{Kind: KindBigInt}
	UTinyInt    = Type{Kind: KindUTinyInt}
	USmallInt   = Type{Kind: KindUSmallInt}
	UInteger    = Type{Kind: KindUInteger}
	UBigInt     = Type{Kind: KindUBigInt}
	HugeInt     = Type{Kind: KindHugeInt}
	Float       = Type{Kind: KindFloat}
	Double      = Type{Kind: KindDouble}
	Date        = Type{Kind: KindDate}
	Time        = Type{Kind: KindTime}
	Timestamp   = Type{Kind: KindTimestamp}
	TimestampTZ = Type{Kind: KindTimestampTZ}
	TimestampNS = Type{Kind: KindTimestampNS}
	Interval    = Type{Kind: KindInterval}
	UUID        = Type{Kind: KindUUID}
	Varchar     = Type{Kind: KindVarchar}
	Blob        = Type{Kind: KindBlob}
)

// MaxPrecision is the most digits that a DECIMAL holds.
const MaxPrecision = 38

// Decimal returns DECIMAL(precision, scale).
func Decimal(precision, scale int) Type {
	return Type{Kind: KindDecimal, Precision: uint8(precision), Scale: uint8(scale)}
}

// ListOf returns the type of lists of element.
func ListOf(element Type) Type { return Type{Kind: KindList, Fields: []Field{{Type: element}}} }

// StructOf returns a STRUCT type.
func StructOf(fields ...Field) Type { return Type{Kind: KindStruct, Fields: fields} }

// MapOf returns a MAP type.
func MapOf(key, value Type) Type {
	return Type{Kind: KindMap, Fields: []Field{{Type: StructOf(Field{"key", key}, Field{"value", value})}}}
}

// Element is the type of a LIST's elements or a MAP's entries.
func (t Type) Element() Type { return t.Fields[0].Type }

// Layout is the layout of a flattened vector of the type.
func (t Type) Layout() Layout {
	if t.Kind == KindDecimal && t.Precision > 18 {
		return LayoutInt128
	}
	return kinds[t.Kind].layout
}

// IsInteger reports whether the type is a signed or unsigned integer.
func (t Type) IsInteger() bool { return t.Kind >= KindTinyInt && t.Kind <= KindHugeInt }

// IsFloat reports whether the type is FLOAT or DOUBLE.
func (t Type) IsFloat() bool { return t.Kind == KindFloat || t.Kind == KindDouble }

// IsNumeric reports whether the type is an integer, a float or a DECIMAL.
func (t Type) IsNumeric() bool { return t.Kind >= KindTinyInt && t.Kind <= KindDecimal }

// IsNested reports whether the type is a LIST, STRUCT or MAP.
func (t Type) IsNested() bool { return t.Kind >= KindList && t.Kind <= KindMap }

// Equal reports whether two types are the same, field names included.
func (t Type) Equal(u Type) bool {
	return t.Kind == u.Kind && t.Precision == u.Precision && t.Scale == u.Scale &&
		slices.EqualFunc(t.Fields, u.Fields, func(a, b Field) bool { return a.Name == b.Name && a.Type.Equal(b.Type) })
}

// String spells the type as SQL.
func (t Type) String() string {
	switch t.Kind {
	case KindDecimal:
		return fmt.Sprintf("DECIMAL(%d,%d)", t.Precision, t.Scale)
	case KindList:
		return t.Element().String() + "[]"
	case KindMap:
		entry := t.Element().Fields
		return fmt.Sprintf("MAP(%s, %s)", entry[0].Type, entry[1].Type)
	case KindStruct:
		fields := make([]string, len(t.Fields))
		for i, f := range t.Fields {
			name := f.Name
			if strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz_0123456789") != "" {
				name = `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
			}
			fields[i] = strings.TrimPrefix(name+" "+f.Type.String(), " ")
		}
		return "STRUCT(" + strings.Join(fields, ", ") + ")"
	}
	return kinds[t.Kind].name
}
