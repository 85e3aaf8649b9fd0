package server_test

import (
	"bytes"
	"encoding/binary"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/braid/braid/server"
)

// damaging makes each compressed buffer of one BIGINT claim a terabyte.
type damaging struct {
	flight.FlightService_DoPutClient
}

func (d damaging) Send(data *flight.FlightData) error {
	size := func(n uint64) []byte { return binary.LittleEndian.AppendUint64(nil, n) }
	data.DataBody = bytes.Replace(data.DataBody, size(8), size(1<<40), 1)
	return d.FlightService_DoPutClient.Send(data)
}

func TestADamagedUploadIsAnError(t *testing.T) {
	c := dial(t, start(t, server.Config{}))
	schema := arrow.NewSchema([]arrow.Field{{Name: "n", Type: arrow.PrimitiveTypes.Int64}}, nil)
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(`[{"n": 1}]`))
	check(err)
	stream := must(c.Client.DoPut(t.Context()))
	writer := flight.NewRecordWriter(damaging{stream}, ipc.WithSchema(schema), ipc.WithZstd())
	writer.SetFlightDescriptor(&flight.FlightDescriptor{Type: flight.DescriptorPATH, Path: []string{"t"}})
	check(writer.Write(batch))
	check(stream.CloseSend())
	refused(t, errorOf(stream.Recv()), "nothing was written", "contradict")
	refused(t, errorOf(query(t.Context(), c, "FROM t")), "does not exist")
}
