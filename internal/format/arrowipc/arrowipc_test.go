package arrowipc

import (
	"bytes"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/braid/braid/internal/format/formattest"
)

// samples returns the same two batches as a stream, and as a compressed file.
func samples(t testing.TB) []string {
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "l", Type: arrow.ListOf(arrow.PrimitiveTypes.Int64), Nullable: true},
		{Name: "s", Type: &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String}},
	}, nil)
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(`[{"l":[1,2],"s":"x"},{"l":null,"s":"y"}]`))
	check(err)
	var stream, file bytes.Buffer
	streamWriter := ipc.NewWriter(&stream, ipc.WithSchema(schema))
	fileWriter, err := ipc.NewFileWriter(&file, ipc.WithSchema(schema), ipc.WithZstd())
	check(err)
	for range 2 {
		check(streamWriter.Write(batch))
		check(fileWriter.Write(batch))
	}
	check(streamWriter.Close())
	check(fileWriter.Close())
	return []string{stream.String(), file.String()}
}

func TestRead(t *testing.T) {
	for _, content := range samples(t) {
		formattest.Expect(t, Open, content, "l BIGINT[]|s VARCHAR"+strings.Repeat("\n[1, 2]|x\nNULL|y", 2))
		formattest.Expect(t, Open, content[:len(content)-13], "error: x is damaged")
	}
}

// Read fails a test at a panic or an internal error.
func TestDamageIsNoCrash(t *testing.T) {
	for _, content := range samples(t) {
		for at := 0; at < len(content); at += 3 {
			formattest.Read(t, Open, content[:at]+"\x7f"+content[at+1:], 1)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, content := range samples(f) {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content string) { formattest.Read(t, Open, content, 1) })
}
