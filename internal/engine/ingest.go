package engine

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/util"

	"github.com/braid/braid/internal/sql/ast"
	"github.com/braid/braid/internal/sql/lexer"
	"github.com/braid/braid/internal/sql/logical"
	"github.com/braid/braid/internal/vector"
	"github.com/braid/braid/sqlerr"
)

const (
	uploadFunction = "uploaded_rows"
	// uploadInMemory is how many bytes of an upload stay in memory. The rest wait in a file.
	uploadInMemory = 16 << 20
)

type uploadKey struct{}

// Upload is a stream of Arrow batches that has arrived in full. A slow sender thus keeps no worker waiting,
// and a broken stream writes nothing.
type Upload struct {
	fields  []vector.Field
	schema  *arrow.Schema
	rows    int64
	held    []arrow.RecordBatch
	file    *os.File
	spooled *ipc.FileReader
}

// Receive reads a stream to its end. The caller closes the upload.
func (db *Database) Receive(stream array.RecordReader) (*Upload, error) {
	schema := stream.Schema()
	if schema == nil {
		return nil, sqlerr.New(sqlerr.InvalidParameter, "the stream has no schema: %v", stream.Err())
	}
	d, err := definitionOf(schema, nil)
	if err != nil {
		return nil, err
	}
	u := &Upload{}
	for _, column := range d.Columns {
		u.fields = append(u.fields, column.Field)
	}
	u.schema = vector.ArrowSchema(u.fields)
	if err := u.fill(stream, db.options.TempDir); err != nil {
		u.Close()
		return nil, err
	}
	return u, nil
}

func (u *Upload) fill(stream array.RecordReader, tempDir string) (err error) {
	var writer *ipc.FileWriter
	for size := int64(0); stream.Next(); {
		rec, err := u.plain(stream.RecordBatch())
		if err != nil {
			return err
		}
		u.rows += rec.NumRows()
		if size += util.TotalRecordSize(rec); size <= uploadInMemory {
			u.held = append(u.held, rec)
			continue
		}
		if writer == nil {
			if u.file, err = os.CreateTemp(tempDir, "braid-upload-*"); err != nil {
				return spoolFailure(err)
			}
			_ = os.Remove(u.file.Name()) // so that a crash leaves nothing; Windows refuses, and Close tries again
			if writer, err = ipc.NewFileWriter(u.file, ipc.WithSchema(u.schema)); err != nil {
				return spoolFailure(err)
			}
		}
		if err := writer.Write(rec); err != nil {
			return spoolFailure(err)
		}
	}
	if err := stream.Err(); err != nil {
		return sqlerr.New(sqlerr.ProtocolViolation, "the stream broke off, and nothing was written: %w", err)
	}
	if writer == nil {
		return nil
	}
	if err = writer.Close(); err == nil {
		u.spooled, err = ipc.NewFileReader(u.file)
	}
	return spoolFailure(err)
}

// plain checks a batch, and copies it without dictionaries.
func (u *Upload) plain(rec arrow.RecordBatch) (arrow.RecordBatch, error) {
	b, err := vector.FromArrow(rec)
	if err != nil {
		return nil, err
	}
	return b.ToArrow(u.schema)
}

func spoolFailure(err error) error {
	if err == nil {
		return nil
	}
	return sqlerr.New(sqlerr.IO, "cannot keep the upload in a temporary file: %w", err)
}

// Close frees the rows.
func (u *Upload) Close() {
	if u.held = nil; u.file != nil {
		_ = errors.Join(u.file.Close(), os.Remove(u.file.Name())) // nothing of it is needed any more
	}
}

func (u *Upload) table() logical.Table {
	morsels := len(u.held)
	if u.spooled != nil {
		morsels += u.spooled.NumRecords()
	}
	return &gatewayTable{Title: uploadFunction, fields: u.fields, rows: u.rows, morsels: morsels, load: func(morsel int) (*vector.Batch, error) {
		if morsel < len(u.held) {
			return vector.FromArrow(u.held[morsel])
		}
		rec, err := u.spooled.RecordBatchAt(morsel - len(u.held))
		if err != nil {
			return nil, spoolFailure(err)
		}
		return vector.FromArrow(rec) // on Go's heap, so it needs no release
	}}
}

// Ingestion says where an upload goes. Without Append or Replace, a table that exists is an error.
type Ingestion struct {
	Table                   ast.Name
	Temporary               bool
	Create, Append, Replace bool
}

// Ingest writes an upload in one atomic statement, and returns the number of rows. Appending matches columns by name.
func (s *Session) Ingest(ctx context.Context, to Ingestion, u *Upload) (int64, error) {
	if to.Temporary {
		to.Table.Catalog, to.Table.Schema = tempName, ""
	}
	name, source := QuoteName(to.Table), " SELECT * FROM "+uploadFunction+"()"
	run := func(sql string) (int64, error) {
		stmt, err := Parse(ctx, sql, lexer.Span{End: len(sql)})
		if err != nil {
			return 0, err
		}
		result, err := s.Run(context.WithValue(ctx, uploadKey{}, u), stmt, nil)
		if err != nil {
			return 0, err
		}
		defer result.Close()
		return result.Count, nil
	}
	missing := s.with(ctx, func(x *execution) error {
		_, err := x.Relation(partsOf(to.Table), nil)
		return err
	})
	switch {
	case missing != nil && !to.Create:
		return 0, missing
	case to.Replace:
		return run("CREATE OR REPLACE TABLE " + name + " AS" + source)
	case missing != nil || !to.Append:
		// Another client may create the table meanwhile.
		if rows, err := run("CREATE TABLE " + name + " AS" + source); err == nil || !to.Append || sqlerr.From(err).Code != sqlerr.DuplicateObject {
			return rows, err
		}
	}
	return run("INSERT INTO " + name + " BY NAME" + source)
}

// QuoteName spells a table's name in SQL.
func QuoteName(n ast.Name) string {
	parts := partsOf(n)
	for i, part := range parts {
		parts[i] = ast.Quote(part)
	}
	return strings.Join(parts, ".")
}
