package parquet

import (
	"fmt"

	format "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/braid/braid/internal/vector"
	"github.com/braid/braid/sqlerr"
)

func schemaOf(fields []vector.Field, metas []FieldMeta) (*schema.Schema, error) {
	members, err := schemaFields(fields, &FieldMeta{Children: metas})
	if err != nil {
		return nil, err
	}
	root, err := schema.NewGroupNode("schema", format.Repetitions.Required, members, -1)
	if err != nil {
		return nil, err
	}
	return schema.NewSchema(root), nil
}

func schemaFields(fields []vector.Field, parent *FieldMeta) (schema.FieldList, error) {
	if len(fields) == 0 {
		return nil, sqlerr.Unsupported("writing a table or STRUCT without fields as Parquet")
	}
	members, names := make(schema.FieldList, len(fields)), uniqueNames{}
	for i, field := range fields {
		if field.Name == "" {
			field.Name = fmt.Sprintf("v%d", i+1)
		}
		var err error
		if members[i], err = schemaNode(names.add(field.Name), field.Type, parent.child(i), false); err != nil {
			return nil, err
		}
	}
	return members, nil
}

func schemaNode(name string, t vector.Type, meta *FieldMeta, required bool) (schema.Node, error) {
	id, repetition := int32(-1), format.Repetitions.Optional
	if meta != nil {
		id, required = meta.ID, required || meta.Required
	}
	if required {
		repetition = format.Repetitions.Required
	}
	repeated := func(inner string, logical schema.LogicalType, members ...schema.Node) (schema.Node, error) {
		group, err := schema.NewGroupNode(inner, format.Repetitions.Repeated, members, -1)
		if err != nil {
			return nil, err
		}
		return schema.NewGroupNodeLogical(name, repetition, schema.FieldList{group}, logical, id)
	}
	switch t.Kind {
	case vector.KindStruct:
		members, err := schemaFields(t.Fields, meta)
		if err != nil {
			return nil, err
		}
		return schema.NewGroupNode(name, repetition, members, id)
	case vector.KindList:
		item, err := schemaNode("element", t.Element(), meta.child(0), false)
		if err != nil {
			return nil, err
		}
		return repeated("list", schema.NewListLogicalType(), item)
	case vector.KindMap:
		entry := t.Element().Fields
		key, err := schemaNode("key", entry[0].Type, meta.child(0).child(0), true)
		if err != nil {
			return nil, err
		}
		value, err := schemaNode("value", entry[1].Type, meta.child(0).child(1), false)
		if err != nil {
			return nil, err
		}
		return repeated("key_value", schema.MapLogicalType{}, key, value)
	}
	logical, physical, length := primitiveOf(t)
	if logical == nil {
		return nil, sqlerr.Unsupported("writing the type %s as Parquet", t)
	}
	return schema.NewPrimitiveNodeLogical(name, repetition, logical, format.Type(physical), length, id)
}

func primitiveOf(t vector.Type) (logical schema.LogicalType, physical, length int) {
	plain := schema.NoLogicalType{}
	switch t.Kind {
	case vector.KindNull:
		return schema.NullLogicalType{}, typeInt32, -1
	case vector.KindBoolean:
		return plain, typeBoolean, -1
	case vector.KindTinyInt, vector.KindUTinyInt:
		return schema.NewIntLogicalType(8, t.Kind == vector.KindTinyInt), typeInt32, -1
	case vector.KindSmallInt, vector.KindUSmallInt:
		return schema.NewIntLogicalType(16, t.Kind == vector.KindSmallInt), typeInt32, -1
	case vector.KindInteger:
		return plain, typeInt32, -1
	case vector.KindUInteger:
		return schema.NewIntLogicalType(32, false), typeInt32, -1
	case vector.KindBigInt:
		return plain, typeInt64, -1
	case vector.KindUBigInt:
		return schema.NewIntLogicalType(64, false), typeInt64, -1
	case vector.KindHugeInt: // the format has no such integer, and a double would lose digits
		return primitiveOf(vector.Decimal(vector.MaxPrecision, 0))
	case vector.KindFloat:
		return plain, typeFloat, -1
	case vector.KindDouble:
		return plain, typeDouble, -1
	case vector.KindDecimal:
		logical = schema.NewDecimalLogicalType(int32(t.Precision), int32(t.Scale))
		switch {
		case t.Precision <= 9:
			return logical, typeInt32, -1
		case t.Precision <= 18:
			return logical, typeInt64, -1
		}
		return logical, typeFixedBytes, decimalBytes(int(t.Precision))
	case vector.KindDate:
		return schema.DateLogicalType{}, typeInt32, -1
	case vector.KindTime:
		return schema.NewTimeLogicalType(false, schema.TimeUnitMicros), typeInt64, -1
	case vector.KindTimestamp, vector.KindTimestampTZ:
		return schema.NewTimestampLogicalType(t.Kind == vector.KindTimestampTZ, schema.TimeUnitMicros), typeInt64, -1
	case vector.KindTimestampNS:
		return schema.NewTimestampLogicalType(false, schema.TimeUnitNanos), typeInt64, -1
	case vector.KindInterval:
		return schema.IntervalLogicalType{}, typeFixedBytes, 12
	case vector.KindUUID:
		return schema.UUIDLogicalType{}, typeFixedBytes, 16
	case vector.KindVarchar:
		return schema.StringLogicalType{}, typeByteArray, -1
	case vector.KindBlob:
		return plain, typeByteArray, -1
	}
	return nil, 0, 0
}

// decimalBytes is the fewest bytes that hold a precision, which is what Iceberg asks for.
func decimalBytes(precision int) int { return vector.Pow10(precision).Big().BitLen()/8 + 1 }
