package engine

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/braid/braid/internal/cast"
	"github.com/braid/braid/internal/sql/logical"
	"github.com/braid/braid/internal/sql/lower"
	"github.com/braid/braid/internal/vector"
	"github.com/braid/braid/internal/warehouse"
	"github.com/braid/braid/plan"
	"github.com/braid/braid/sqlerr"
)

// folderCommit is COPY into a folder, which has no commit but that the files stay.
type folderCommit struct{ layout warehouse.Layout }

func (c folderCommit) Layout() warehouse.Layout                          { return c.layout }
func (folderCommit) Publish(context.Context, []warehouse.DataFile) error { return nil }

// copyPartitions writes key=value folders. Old files go only once all new ones are there.
func (x *execution) copyPartitions(q *logical.Query, folder, format string, options map[string]vector.Value) (int64, error) {
	by, flags := options["partition_by"], map[string]bool{}
	delete(options, "partition_by")
	for _, name := range []string{"overwrite", "overwrite_or_ignore", "append", "write_partition_columns"} {
		if value, given := options[name]; given {
			flag, err := cast.Value(value, vector.Boolean)
			if err != nil {
				return 0, err
			}
			flags[name] = flag.IsTrue()
			delete(options, name)
		}
	}
	var names []string
	if by.Type.Kind != vector.KindList {
		by.Items = []vector.Value{by}
	}
	for _, item := range by.Items {
		names = append(names, cast.Text(item))
	}
	fields := distinctFields(q.Result, nil)
	columns, err := columnsNamed(names, fields)
	if err != nil {
		return 0, err
	}
	layout, how := warehouse.Layout{Location: folder, DataLocation: folder, FilePrefix: "data_"}, lower.FileWrite{}
	for _, c := range columns {
		p, err := warehouse.NewPartitionField(fields, c, warehouse.Identity, 0)
		if err != nil {
			return 0, err
		}
		layout.Partition = append(layout.Partition, p)
	}
	values := make([]*plan.Expr, len(fields))
	for i, field := range fields {
		if values[i] = plan.Column(i, field.Type); flags["write_partition_columns"] || !slices.Contains(columns, i) {
			layout.Fields, how.Columns = append(layout.Fields, field), append(how.Columns, values[i])
		}
	}
	if layout.Fields == nil {
		return 0, sqlerr.New(sqlerr.InvalidParameter, "PARTITION_BY leaves no column for the files; add WRITE_PARTITION_COLUMNS")
	}
	if _, err := fileFormats[format].sink(folder, layout.Fields, options); err != nil {
		return 0, err
	}
	var old []string
	switch {
	case folder == "" || !flags["overwrite"] && !flags["overwrite_or_ignore"] && !flags["append"]:
		err = warehouse.CheckVacant(x.ctx, folder)
	case !flags["append"]:
		old, err = warehouse.FilesBelow(x.ctx, folder)
	}
	if err != nil {
		return 0, err
	}
	if _, isLocal := warehouse.LocalPath(folder); isLocal { // other nodes may have other disks
		how.Strategy = "single"
	}
	w, err := warehouse.NewWrite(folder, folderCommit{layout}, warehouse.Files{Format: format, Extension: "." + format, Options: options, ValuesInPaths: true})
	if err != nil {
		return 0, err
	}
	files, err := x.writeFiles(q, w, how, fields, values)
	written := map[string]bool{}
	for _, f := range files {
		written[f.Partition] = true
	}
	for _, name := range old {
		if err == nil && (flags["overwrite"] || written[path.Dir(name)] && strings.HasPrefix(path.Base(name), layout.FilePrefix)) {
			file := strings.TrimSuffix(folder, "/") + "/" + name
			if err = x.allowPaths(true, file); err == nil {
				err = warehouse.RemoveFile(x.ctx, file, folder)
			}
		}
	}
	return recordsOf(files), err
}
