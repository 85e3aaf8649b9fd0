package parquet

import (
	"maps"
	"slices"
	"strings"

	"github.com/braid/braid/internal/cast"
	"github.com/braid/braid/sqlerr"
	"github.com/braid/braid/vector"
)

type readOptions struct {
	unionByName                    bool
	hive, hiveStated, hiveAutocast bool
	filename                       string // the name of a column of paths, if one is wanted
}

func parseReadOptions(options map[string]vector.Value) (o readOptions, err error) {
	o.hiveAutocast = true
	for _, name := range slices.Sorted(maps.Keys(options)) {
		switch x := options[name]; strings.ToLower(name) {
		case "union_by_name":
			o.unionByName, err = flagOption(name, x)
		case "hive_partitioning":
			o.hiveStated = true
			o.hive, err = flagOption(name, x)
		case "hive_types_autocast":
			o.hiveAutocast, err = flagOption(name, x)
		case "filename":
			var wanted bool
			if x.Type.Kind == vector.KindVarchar && !x.Null {
				o.filename = x.Text
			} else if wanted, err = flagOption(name, x); wanted {
				o.filename = "filename"
			}
		default:
			err = sqlerr.New(sqlerr.InvalidParameter,
				"read_parquet has no option %q; it has filename, hive_partitioning, hive_types_autocast and union_by_name", name)
		}
		if err != nil {
			return o, err
		}
	}
	return o, nil
}

func flagOption(name string, x vector.Value) (bool, error) {
	flag, err := cast.Value(x, vector.Boolean)
	if err != nil || flag.Null {
		return false, sqlerr.New(sqlerr.InvalidParameter, "the option %s is true or false, not %s", name, cast.Text(x))
	}
	return flag.IsTrue(), nil
}
