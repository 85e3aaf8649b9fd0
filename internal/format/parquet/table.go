package parquet

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/braid/braid/internal/cast"
	"github.com/braid/braid/internal/storage"
	"github.com/braid/braid/plan"
	"github.com/braid/braid/sqlerr"
	"github.com/braid/braid/vector"
)

// File is a file of a table.
type File struct {
	Path string
	// Constants gives columns, by their position in the table, one value of their type in all of the file's rows.
	Constants map[int]vector.Value
	// Defaults does so only for columns that the file lacks, which are otherwise NULL.
	Defaults map[int]vector.Value
	// Deleted lists the rows to leave out, counted from 0 within the file, ascending.
	Deleted []int64
}

// Table is some Parquet files, as they were when it was opened.
type Table struct {
	name   string
	fields []vector.Field
	metas  []FieldMeta
	files  []*boundFile
}

// Open makes a table of the files that match the patterns. Its options are union_by_name, filename,
// hive_partitioning and hive_types_autocast.
func Open(ctx context.Context, patterns []string, options map[string]vector.Value) (*Table, error) {
	o, err := parseReadOptions(options)
	if err != nil {
		return nil, err
	}
	paths, err := storage.Expand(ctx, patterns)
	if err != nil {
		return nil, err
	}
	files := make([]File, len(paths))
	for i, path := range paths {
		files[i] = File{Path: path, Constants: map[int]vector.Value{}}
	}
	loaded, err := loadFooters(ctx, files)
	if err != nil {
		return nil, err
	}
	fields, err := commonFields(files, loaded, o.unionByName)
	if err != nil {
		return nil, err
	}
	if o.filename != "" {
		if fieldIndex(fields, o.filename) >= 0 {
			return nil, sqlerr.New(sqlerr.DuplicateColumn, "%s has a column %q already; choose another name with filename = 'name'", paths[0], o.filename)
		}
		for _, file := range files {
			file.Constants[len(fields)] = vector.TextValue(file.Path)
		}
		fields = append(fields, vector.Field{Name: o.filename, Type: vector.Varchar})
	}
	if fields, err = addHiveColumns(fields, files, o); err != nil {
		return nil, err
	}
	name := patterns[0]
	if len(patterns) > 1 {
		name = fmt.Sprintf("%s and %d more", name, len(patterns)-1)
	}
	return newTable(name, fields, nil, files, loaded), nil
}

// OpenFiles makes a table for a table format, which knows the files and the fields. If there are metas, one for each
// field, columns are matched by field id at every depth; otherwise, and where a file has no ids, by name.
// Columns of another type are cast.
func OpenFiles(ctx context.Context, name string, fields []vector.Field, metas []FieldMeta, files []File) (*Table, error) {
	loaded, err := loadFooters(ctx, files)
	if err != nil {
		return nil, err
	}
	return newTable(name, fields, metas, files, loaded), nil
}

func newTable(name string, fields []vector.Field, metas []FieldMeta, files []File, loaded []*footer) *Table {
	t := &Table{name: name, fields: fields, metas: metas}
	for i, file := range files {
		t.files = append(t.files, bindFile(file, loaded[i], fields, metas))
	}
	return t
}

// loadFooters loads several at a time, since an object store is slow to answer.
func loadFooters(ctx context.Context, files []File) ([]*footer, error) {
	const atOnce = 16
	loaded, errs := make([]*footer, len(files)), make([]error, len(files))
	var next atomic.Int64
	work := func() {
		for i := int(next.Add(1)) - 1; i < len(files); i = int(next.Add(1)) - 1 {
			if err := ctx.Err(); err != nil {
				errs[i] = sqlerr.From(err)
			} else {
				loaded[i], errs[i] = loadFooter(ctx, files[i].Path)
			}
			if errs[i] != nil {
				next.Store(int64(len(files)))
			}
		}
	}
	var others sync.WaitGroup
	for range min(atOnce, len(files)) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
	return loaded, cmp.Or(errs...)
}

func fieldIndex(fields []vector.Field, name string) int {
	return slices.IndexFunc(fields, func(f vector.Field) bool { return strings.EqualFold(f.Name, name) })
}

func commonFields(files []File, loaded []*footer, union bool) ([]vector.Field, error) {
	var fields []vector.Field
	var origins []string // the first file to have each field
	positions := map[string]int{}
	for i, f := range loaded {
		differ := func(other, format string, args ...any) error {
			if !union {
				format += "; set union_by_name = true to read them together"
			}
			return sqlerr.New(sqlerr.TypeMismatch, "the columns of %s and %s differ: %s", other, files[i].Path, fmt.Sprintf(format, args...))
		}
		for _, column := range f.columns {
			key := strings.ToLower(column.name)
			at, known := positions[key]
			switch {
			case !known && (union || i == 0):
				positions[key] = len(fields)
				fields, origins = append(fields, vector.Field{Name: column.name, Type: column.typ}), append(origins, files[i].Path)
			case !known:
				return nil, differ(files[0].Path, "only the second has %q", column.name)
			case !fields[at].Type.Equal(column.typ):
				common, ok := unionType(fields[at].Type, column.typ)
				if !ok || !union {
					return nil, differ(origins[at], "%q is %s in the first and %s in the second", column.name, fields[at].Type, column.typ)
				}
				fields[at].Type = common
			}
		}
		for _, field := range fields {
			if _, has := f.byName[strings.ToLower(field.Name)]; !has && !union {
				return nil, differ(files[0].Path, "only the first has %q", field.Name)
			}
		}
	}
	return fields, nil
}

// unionType returns a type that holds both: structs with the fields of either, and text for scalars with nothing in common.
func unionType(a, b vector.Type) (vector.Type, bool) {
	if !a.IsNested() || a.Kind != b.Kind {
		if common, ok := cast.Common(a, b); ok {
			return common, true
		}
		return vector.Varchar, !a.IsNested() && !b.IsNested()
	}
	a.Fields = slices.Clone(a.Fields)
	for _, field := range b.Fields {
		at := fieldIndex(a.Fields, field.Name)
		if at < 0 {
			a.Fields = append(a.Fields, field)
			continue
		}
		common, ok := unionType(a.Fields[at].Type, field.Type)
		if !ok {
			return a, false
		}
		a.Fields[at].Type = common
	}
	return a, true
}

// Name names the table for EXPLAIN.
func (t *Table) Name() string { return t.name }

// Fields returns the columns.
func (t *Table) Fields() []vector.Field { return t.fields }

// Paths returns the files, in the order of their rows.
func (t *Table) Paths() []string {
	paths := make([]string, len(t.files))
	for i, file := range t.files {
		paths[i] = file.Path
	}
	return paths
}

// Rows is the number of rows.
func (t *Table) Rows() float64 {
	rows := 0.0
	for _, file := range t.files {
		rows += max(0, float64(file.footer.rows)-float64(len(file.Deleted)))
	}
	return rows
}

// Stats describes a column over all files.
func (t *Table) Stats(column int) plan.ColumnStats {
	if len(t.files) == 1 {
		return t.files[0].stats(wholeFile, column)
	}
	merged := statsMerger{typ: t.fields[column].Type}
	for _, file := range t.files {
		merged.add(file.stats(wholeFile, column), float64(file.footer.rows))
	}
	return merged.result()
}
