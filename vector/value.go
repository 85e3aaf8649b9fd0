package vector

import "github.com/braid/braid/internal/vector"

// Value is one value of any type. Compare orders two of one type.
//
//	Type  Type
//	Null  bool
//	Int   Int128  // of a type whose Element is an integer; for an INTERVAL, call Period
//	Float float64 // of a FLOAT or DOUBLE
//	Text  string  // of a VARCHAR or BLOB
//	Items []Value // a LIST's elements, a MAP's entries or a STRUCT's fields
type Value = vector.Value

// Int128 is a signed integer of two words, Lo uint64 and Hi int64. Int64, Float64, Big and String convert it.
// Add, Sub and Mul are checked.
type Int128 = vector.Int128

// Period is an INTERVAL: Months and Days int32, and Micros int64.
type Period = vector.Period

// NullValue returns the NULL of a type.
func NullValue(t Type) Value { return vector.NullValue(t) }

// BoolValue returns a BOOLEAN.
func BoolValue(x bool) Value { return vector.BoolValue(x) }

// IntValue returns a value of a type whose [Element] is an integer.
func IntValue(t Type, x int64) Value { return vector.IntValue(t, x) }

// DoubleValue returns a DOUBLE.
func DoubleValue(x float64) Value { return vector.DoubleValue(x) }

// TextValue returns a VARCHAR.
func TextValue(s string) Value { return vector.TextValue(s) }

// PeriodValue returns an INTERVAL.
func PeriodValue(p Period) Value { return vector.PeriodValue(p) }
