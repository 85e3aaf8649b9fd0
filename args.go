package braid

import (
	"database/sql"
	"database/sql/driver"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/braid/braid/internal/cast"
	"github.com/braid/braid/internal/engine"
	"github.com/braid/braid/sqlerr"
	"github.com/braid/braid/vector"
)

func valuesOf(args []any) (values engine.Args, err error) {
	values = make(engine.Args, len(args))
	for i, arg := range args {
		name := strconv.Itoa(i + 1)
		if named, ok := arg.(sql.NamedArg); ok {
			name, arg = strings.ToLower(named.Name), named.Value
		}
		if values[name], err = valueOf(arg); err != nil {
			return nil, sqlerr.New(sqlerr.InvalidParameter, "the argument for $%s cannot be used: %w", name, err)
		}
	}
	return values, nil
}

var numberTypes = map[reflect.Kind]vector.Type{
	reflect.Int8: vector.TinyInt, reflect.Int16: vector.SmallInt, reflect.Int32: vector.Integer,
	reflect.Int64: vector.BigInt, reflect.Int: vector.BigInt,
	reflect.Uint8: vector.UTinyInt, reflect.Uint16: vector.USmallInt, reflect.Uint32: vector.UInteger,
	reflect.Uint64: vector.UBigInt, reflect.Uint: vector.UBigInt, reflect.Float32: vector.Float, reflect.Float64: vector.Double,
}

func valueOf(arg any) (vector.Value, error) {
	v := reflect.ValueOf(arg)
	if arg == nil || v.Kind() == reflect.Pointer && v.IsNil() {
		return vector.NullValue(vector.Null), nil
	}
	switch arg := arg.(type) {
	case vector.Value:
		return arg, nil
	case []byte:
		return vector.Value{Type: vector.Blob, Text: string(arg), Null: arg == nil}, nil
	case time.Time:
		return vector.IntValue(vector.Timestamp, arg.UnixMicro()), nil
	case time.Duration:
		return vector.PeriodValue(vector.Period{Micros: arg.Microseconds()}), nil
	case driver.Valuer:
		plain, err := driver.DefaultParameterConverter.ConvertValue(arg)
		if err != nil {
			return vector.Value{}, err
		}
		return valueOf(plain)
	}
	t, isNumber := numberTypes[v.Kind()]
	switch {
	case v.CanInt():
		return vector.IntValue(t, v.Int()), nil
	case v.CanFloat():
		return vector.Value{Type: t, Float: v.Float()}, nil
	case isNumber:
		return vector.Value{Type: t, Int: vector.Int128{Lo: v.Uint()}}, nil
	case v.Kind() == reflect.Bool:
		return vector.BoolValue(v.Bool()), nil
	case v.Kind() == reflect.String && utf8.ValidString(v.String()):
		return vector.TextValue(v.String()), nil
	case v.Kind() == reflect.String:
		return vector.Value{}, sqlerr.New(sqlerr.InvalidText, "it is not valid UTF-8; pass a []byte for a BLOB")
	case v.Kind() == reflect.Pointer:
		return valueOf(v.Elem().Interface())
	case v.Kind() == reflect.Slice:
		return listOf(v)
	}
	return vector.Value{}, sqlerr.Unsupported("the Go type %T", arg)
}

func listOf(slice reflect.Value) (list vector.Value, err error) {
	element, items := vector.Null, make([]vector.Value, slice.Len())
	for i := range items {
		if items[i], err = valueOf(slice.Index(i).Interface()); err != nil {
			return list, err
		}
		common, found := cast.Common(element, items[i].Type)
		if !found {
			return list, sqlerr.New(sqlerr.TypeMismatch, "a list cannot hold both %s and %s", element, items[i].Type)
		}
		element = common
	}
	for i := range items {
		if items[i], err = cast.Value(items[i], element); err != nil {
			return list, err
		}
	}
	return vector.Value{Type: vector.ListOf(element), Items: items}, nil
}
