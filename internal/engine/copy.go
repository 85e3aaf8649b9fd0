package engine

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/braid/braid/internal/format/parquet"
	"github.com/braid/braid/internal/sql/ast"
	"github.com/braid/braid/internal/sql/lower"
	"github.com/braid/braid/sqlerr"
	"github.com/braid/braid/vector"
)

// copyFile evaluates the path and the options of a COPY, and checks the format.
func (x *execution) copyFile(pathExpr ast.Expr, written []ast.Option) (string, map[string]vector.Value, error) {
	file, err := x.binder.Constant(pathExpr)
	if err != nil {
		return "", nil, err
	}
	if file.Null || file.Type.Kind != vector.KindVarchar {
		return "", nil, at(sqlerr.New(sqlerr.TypeMismatch, "the path of COPY must be a string"), pathExpr)
	}
	options := map[string]vector.Value{}
	for _, o := range written {
		if options[strings.ToLower(o.Name)], err = x.binder.Constant(o.Value); err != nil {
			return "", nil, err
		}
	}
	if format := cmp.Or(strings.ToLower(options["format"].Text), formatOf(file.Text), "csv"); format != "parquet" {
		return "", nil, at(sqlerr.New(sqlerr.FeatureNotSupported,
			"COPY with the format %s is not supported; name a .parquet file, or say (FORMAT parquet)", strings.ToUpper(format)), pathExpr)
	}
	delete(options, "format")
	return file.Text, options, nil
}

func (x *execution) copyTo(s *ast.CopyTo) (records int64, err error) {
	file, options, err := x.copyFile(s.Path, s.Options)
	if err != nil {
		return 0, err
	}
	q, err := x.bind(s.Query)
	if err != nil {
		return 0, err
	}
	sink, err := parquet.NewSinkSpec(file, distinctFields(q.Result, nil), options)
	if err != nil {
		return 0, at(err, s.Path)
	}
	err = x.runWrite(q, sink, lower.Single, func(report *vector.Batch) error {
		for row := range report.Len {
			records += report.Columns[0].Value(row).Int.Int64()
		}
		return nil
	})
	return records, err
}

func (x *execution) copyFrom(s *ast.CopyFrom) (int64, error) {
	_, options, err := x.copyFile(s.Path, s.Options)
	if err != nil {
		return 0, err
	}
	if len(options) > 0 {
		return 0, at(sqlerr.Unsupported("the option %s of COPY FROM", slices.Min(slices.Collect(maps.Keys(options)))), s.Path)
	}
	read := &ast.Call{Offset: ast.Offset(s.Path.Pos()), Name: "read_parquet", Args: []ast.Expr{s.Path}}
	return x.insert(&ast.Insert{Source: s.Source, Table: s.Table, Columns: s.Columns, Query: ast.SelectAll(&ast.TableFunction{Call: read})})
}
