package flow

import (
	"context"
	"io"
	"runtime"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/braid/braid/internal/joinfilter"
	"github.com/braid/braid/plan"
	"github.com/braid/braid/router"
	"github.com/braid/braid/sqlerr"
	"github.com/braid/braid/vector"
)

// A stream sends integers as narrow as they lie in memory, whatever their SQL type. When a column
// must grow wider, a message marked newSchema starts another Arrow stream within the same call.
var newSchema = []byte{1}

var wireIntegers = [...]vector.Type{vector.TinyInt, vector.SmallInt, vector.Integer, vector.BigInt, vector.HugeInt}

func wireType(t vector.Type, layout vector.Layout) vector.Type {
	switch {
	case layout <= vector.LayoutInt128:
		return wireIntegers[layout]
	case layout == vector.LayoutString:
		return vector.Blob
	}
	return t
}

// sender writes a stream's batches.
type sender struct {
	stream   exchange
	layouts  []vector.Layout
	schema   *arrow.Schema
	writer   *flight.Writer
	view     *vector.Batch
	starting bool
}

// Send implements flight.DataStreamWriter.
func (s *sender) Send(data *flight.FlightData) error {
	if s.starting {
		data = &flight.FlightData{DataHeader: data.DataHeader, AppMetadata: newSchema}
		s.starting = false
	}
	return s.stream.Send(data)
}

func (s *sender) send(b *vector.Batch) error {
	if s.view == nil {
		s.view, s.layouts = vector.NewBatch(len(b.Columns)), make([]vector.Layout, len(b.Columns))
	}
	s.view.Slice(b, 0, b.Len)
	for i, column := range s.view.Columns {
		if column.Layout > s.layouts[i] {
			s.layouts[i], s.writer = column.Layout, nil
		}
		column.Convert(s.layouts[i])
		column.Type = wireType(column.Type, column.Layout)
	}
	if s.writer == nil {
		fields := make([]vector.Field, len(b.Columns))
		for i, column := range s.view.Columns {
			fields[i].Type = column.Type
		}
		s.schema, s.starting = vector.ArrowSchema(fields), true
		s.writer = flight.NewRecordWriter(s, ipc.WithSchema(s.schema))
	}
	record, err := s.view.ToArrow(s.schema)
	if err != nil {
		return err
	}
	defer record.Release()
	return s.writer.Write(record)
}

// remoteStream is the receiving end of a stream from another node.
type remoteStream struct {
	node    *Node
	query   context.Context
	from    plan.NodeID
	types   []vector.Type
	request request

	call    *call
	pending *flight.FlightData // a schema that the next reader starts with
	reading bool
	err     error
}

// Drain implements colexec.Stream.
func (s *remoteStream) Drain() {
	s.request.Drain = true
	s.node.busy.Go(func() {
		ctx, cancel := context.WithCancel(s.query)
		defer cancel()
		// If the producer is lost, the gateway learns of it from its setup.
		if call, err := s.node.call(ctx, s.from, streamCall, s.request); err == nil {
			_, _ = call.answer()
		}
	})
}

// Receive implements colexec.Stream.
func (s *remoteStream) Receive(ctx context.Context, filters []joinfilter.OnColumn, deliver func(router.Parcel) error) (err error) {
	callCtx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer func() {
		// A cancellation can overtake the request, and then the producer would never hear of this consumer.
		if err != nil && s.query.Err() == nil {
			s.Drain()
		}
	}()
	r := s.request
	r.Filters = filters
	if s.call, err = s.node.call(callCtx, s.from, streamCall, r); err != nil {
		return err
	}
	for s.pending, _, s.err = s.call.next(); s.pending != nil; {
		s.reading = false
		if err := s.readSchemaAndBatches(deliver); err != nil {
			return err
		}
	}
	return s.err
}

// Recv implements flight.DataStreamReader, for the messages of one schema.
func (s *remoteStream) Recv() (data *flight.FlightData, err error) {
	if !s.reading {
		data, s.pending, s.reading = s.pending, nil, true
		return data, nil
	}
	if data, _, s.err = s.call.next(); data == nil || len(data.AppMetadata) > 0 {
		s.pending = data
		return nil, io.EOF
	}
	return data, nil
}

func (s *remoteStream) readSchemaAndBatches(deliver func(router.Parcel) error) error {
	reader, err := flight.NewRecordReader(s)
	if err != nil {
		return s.damaged(err)
	}
	defer reader.Release()
	for reader.Next() {
		record := reader.RecordBatch()
		b, err := vector.FromArrow(record)
		if err != nil {
			return s.damaged(err)
		}
		if len(b.Columns) != len(s.types) {
			return s.damaged(sqlerr.New(sqlerr.ProtocolViolation, "it has %d columns, not %d", len(b.Columns), len(s.types)))
		}
		for i, column := range b.Columns {
			t := s.types[i]
			if column.Layout != t.Layout() && (column.Layout > t.Layout() || t.Layout() > vector.LayoutInt128) {
				return s.damaged(sqlerr.New(sqlerr.ProtocolViolation, "it has %s for %s", column.Type, t))
			}
			column.Type = t
		}
		record.Retain()
		err = deliver(router.Parcel{Batch: b, Release: func() {
			record.Release()
			runtime.KeepAlive(record)
		}})
		if err != nil {
			return err
		}
	}
	if err := reader.Err(); err != nil {
		return s.damaged(err)
	}
	return nil
}

func (s *remoteStream) damaged(err error) error {
	return sqlerr.New(sqlerr.ProtocolViolation, "a stream from node %d is damaged: %w", s.from, err)
}
