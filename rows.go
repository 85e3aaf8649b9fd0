package braid

import (
	"context"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/braid/braid/internal/engine"
	"github.com/braid/braid/vector"
)

// Rows is a query's result as a stream of Arrow batches, for one goroutine. The query runs only a few batches
// ahead of the reader. The batches lie on Go's heap and stay valid after Next and Close.
type Rows struct {
	schema  *arrow.Schema
	batches chan arrow.RecordBatch
	outcome error // set before batches is closed
	cancel  context.CancelFunc

	current arrow.RecordBatch
	err     error
	ended   bool
	retains atomic.Int64
}

var _ array.RecordReader = (*Rows)(nil)

func newRows(ctx context.Context, cancel context.CancelFunc, database context.Context, result *engine.Result) *Rows {
	const ahead = 4
	r := &Rows{schema: vector.ArrowSchema(result.Fields), batches: make(chan arrow.RecordBatch, ahead), cancel: cancel}
	go func() {
		defer close(r.batches)
		defer cancel()
		r.outcome = result.Each(func(b *vector.Batch) error {
			rec, err := b.ToArrow(r.schema)
			if err != nil {
				return err
			}
			select {
			case r.batches <- rec:
				return nil
			case <-ctx.Done():
				return ctx.Err()
			case <-database.Done():
				return database.Err()
			}
		})
	}()
	return r
}

// Schema describes the columns.
func (r *Rows) Schema() *arrow.Schema { return r.schema }

// Next moves to the next batch, which is never empty. After false, Err tells whether the result was complete.
func (r *Rows) Next() bool {
	if !r.ended {
		if r.current = <-r.batches; r.current == nil {
			r.err, r.ended = r.outcome, true
		}
	}
	return !r.ended
}

// RecordBatch returns the batch that Next moved to.
func (r *Rows) RecordBatch() arrow.RecordBatch { return r.current }

// Record is RecordBatch under the older name that array.RecordReader asks for.
func (r *Rows) Record() arrow.RecordBatch { return r.current }

// Err returns the error that ended the rows, if any.
func (r *Rows) Err() error { return r.err }

// Close ends the query if it still runs, and waits until it has. It may be called again.
func (r *Rows) Close() {
	r.cancel()
	for rec := range r.batches {
		rec.Release()
	}
	r.current, r.ended = nil, true
}

// Retain adds a reference, as array.RecordReader asks.
func (r *Rows) Retain() { r.retains.Add(1) }

// Release drops a reference, and closes the rows with the last.
func (r *Rows) Release() {
	if r.retains.Add(-1) < 0 {
		r.Close()
	}
}
