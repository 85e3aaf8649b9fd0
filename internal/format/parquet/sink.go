package parquet

import (
	"encoding/gob"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/braid/braid/colexec"
	"github.com/braid/braid/internal/cast"
	"github.com/braid/braid/plan"
	"github.com/braid/braid/sqlerr"
	"github.com/braid/braid/vector"
)

func init() { gob.RegisterName("parquet.sinkSpec", &sinkSpec{}) }

type sinkSpec struct {
	Path         string
	Fields       []vector.Field
	Compression  string
	RowGroupSize int
}

// NewSinkSpec describes COPY TO one file, which gets the rows in their order. Its options are compression and row_group_size.
func NewSinkSpec(path string, fields []vector.Field, options map[string]vector.Value) (plan.SinkSpec, error) {
	o, err := ParseWriterOptions(options)
	if err != nil {
		return nil, err
	}
	if _, err := newFileWriter(fields, o); err != nil {
		return nil, err
	}
	return &sinkSpec{Path: path, Fields: fields, Compression: o.Compression, RowGroupSize: o.RowGroupSize}, nil
}

// ParseWriterOptions reads the options of COPY TO.
func ParseWriterOptions(options map[string]vector.Value) (o WriterOptions, err error) {
	for _, name := range slices.Sorted(maps.Keys(options)) {
		switch x := options[name]; strings.ToLower(name) {
		case "format": // which has led here
		case "compression", "codec":
			o.Compression = cast.Text(x)
		case "row_group_size":
			rows, err := cast.Value(x, vector.BigInt)
			if err != nil || rows.Null || rows.Int.Int64() < 1 {
				return o, sqlerr.New(sqlerr.InvalidParameter, "row_group_size is a number of rows above 0, not %s", cast.Text(x))
			}
			o.RowGroupSize = int(rows.Int.Int64())
		default:
			return o, sqlerr.New(sqlerr.InvalidParameter, "writing Parquet has no option %q; it has compression and row_group_size", name)
		}
	}
	return o, nil
}

// Describe implements plan.SinkSpec.
func (s *sinkSpec) Describe() string { return s.Path }

// Report implements plan.SinkSpec.
func (s *sinkSpec) Report() []vector.Field {
	return []vector.Field{{Name: "records", Type: vector.BigInt}, {Name: "path", Type: vector.Varchar}, {Name: "size", Type: vector.BigInt}}
}

// OpenSink implements colexec.SinkOpener.
func (s *sinkSpec) OpenSink(access colexec.Access, types []vector.Type) (colexec.Sink, error) {
	if !slices.EqualFunc(s.Fields, types, func(f vector.Field, t vector.Type) bool { return f.Type.Equal(t) }) {
		return nil, sqlerr.New(sqlerr.Internal, "the rows for %s do not have the types of its columns", s.Path)
	}
	file, err := Create(access.Context, s.Path, s.Fields, WriterOptions{Compression: s.Compression, RowGroupSize: s.RowGroupSize, Memory: access.Memory})
	if err != nil {
		return nil, err
	}
	return &sink{file: file, morsels: map[int]*morselPieces{}}, nil
}

// sink puts the workers' rows in order without making one wait for another.
//
//	morsels ── in order ──┬─ row groups that a worker encoded ─────────────────┬── queue ── file
//	                      └─ leftovers, joined until they make a row group ────┘
//
// The worker whose piece completes a row group of leftovers encodes it, and one that finds the queue's head ready writes it.
type sink struct {
	file *FileWriter

	mu       sync.Mutex
	morsels  map[int]*morselPieces
	next     int // the first morsel that has not passed whole
	leftover *piece
	queue    []*piece
	writing  bool
}

// piece is rows in order: as they came, or encoded.
type piece struct {
	parts       []*vector.BatchBuilder
	rows, bytes int // of the parts
	group       *encodedGroup
}

type morselPieces struct {
	pieces []*piece
	ended  bool
}

// submit takes a morsel's next piece, which may be nil.
func (s *sink) submit(morsel int, p *piece, ended bool) error {
	s.mu.Lock()
	m := s.morsels[morsel]
	if m == nil {
		m = &morselPieces{}
		s.morsels[morsel] = m
	}
	if m.ended = ended; p != nil {
		m.pieces = append(m.pieces, p)
	}
	var jobs []*piece
	for m := s.morsels[s.next]; m != nil; m = s.morsels[s.next] {
		if jobs = s.enqueue(m, jobs); !m.ended {
			break
		}
		delete(s.morsels, s.next)
		s.next++
	}
	s.mu.Unlock()
	return s.work(jobs)
}

// enqueue passes a morsel's pieces on, and adds those that are now to be encoded to jobs.
func (s *sink) enqueue(m *morselPieces, jobs []*piece) []*piece {
	size := s.file.options.RowGroupSize
	for _, p := range m.pieces {
		if l := s.leftover; l != nil && (p.group != nil || l.rows+p.rows > size+size/4) {
			jobs = s.endLeftover(jobs)
		}
		switch l := s.leftover; {
		case p.group != nil:
			s.queue = append(s.queue, p)
		case l == nil:
			s.leftover = p
		default:
			l.parts, l.rows, l.bytes = append(l.parts, p.parts...), l.rows+p.rows, l.bytes+p.bytes
			if l.rows >= size || l.bytes >= largestGroupBytes {
				jobs = s.endLeftover(jobs)
			}
		}
	}
	m.pieces = nil
	return jobs
}

func (s *sink) endLeftover(jobs []*piece) []*piece {
	if s.leftover != nil {
		s.queue, jobs, s.leftover = append(s.queue, s.leftover), append(jobs, s.leftover), nil
	}
	return jobs
}

// work encodes leftovers, and writes what is ready.
func (s *sink) work(jobs []*piece) error {
	for _, p := range jobs {
		rows := p.parts[0]
		rows.Expect(p.rows)
		for _, part := range p.parts[1:] {
			rows.Append(part.Batch())
			part.Release()
		}
		group, err := s.file.encode(rows.Batch())
		rows.Release()
		if err != nil {
			return err
		}
		s.mu.Lock()
		p.parts, p.group = nil, group
		s.mu.Unlock()
	}
	for group := s.takeReady(false); group != nil; group = s.takeReady(true) {
		if err := s.file.appendGroup(group); err != nil {
			return err // s.writing stays set, so nothing more is written
		}
	}
	return nil
}

// takeReady returns the queue's head if it is encoded and no other worker is writing. The caller is then the writer.
func (s *sink) takeReady(isWriter bool) *encodedGroup {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.writing && !isWriter {
		return nil
	}
	if s.writing = len(s.queue) > 0 && s.queue[0].group != nil; !s.writing {
		return nil
	}
	group := s.queue[0].group
	s.queue = slices.Delete(s.queue, 0, 1)
	return group
}

func (s *sink) NewWriter() colexec.SinkWriter { return &sinkWriter{sink: s, rows: s.file.newRows()} }

func (s *sink) Finish() (*vector.Batch, error) {
	var jobs []*piece
	for _, morsel := range slices.Sorted(maps.Keys(s.morsels)) { // those after one that never came
		jobs = s.enqueue(s.morsels[morsel], jobs)
	}
	if err := s.work(s.endLeftover(jobs)); err != nil {
		return nil, err
	}
	if len(s.queue) > 0 || s.writing {
		return nil, sqlerr.New(sqlerr.Internal, "%s cannot be finished after a write that failed", s.file.path)
	}
	written, err := s.file.Close()
	if err != nil {
		return nil, err
	}
	report := vector.NewBatch(3)
	report.Len = 1
	report.Columns[0].SetConst(vector.IntValue(vector.BigInt, written.Rows), 1)
	report.Columns[1].SetConst(vector.TextValue(s.file.path), 1)
	report.Columns[2].SetConst(vector.IntValue(vector.BigInt, written.Size), 1)
	return report, nil
}

func (s *sink) Abort() { s.file.Abort() }

type sinkWriter struct {
	sink   *sink
	rows   *vector.BatchBuilder
	morsel int // that the rows are of
}

func (w *sinkWriter) Write(b *vector.Batch, morsel int) error {
	w.morsel = morsel
	return w.sink.file.gather(w.rows, b, w.submitGroup)
}

func (w *sinkWriter) submitGroup() error {
	group, err := w.sink.file.encode(w.rows.Batch())
	if err != nil {
		return err
	}
	w.rows.Reset()
	return w.sink.submit(w.morsel, &piece{group: group}, false)
}

func (w *sinkWriter) EndMorsel(morsel int) error {
	var leftover *piece
	switch rows := w.rows.Len(); {
	case rows == 0:
	case 4*rows >= 3*w.sink.file.options.RowGroupSize:
		if err := w.submitGroup(); err != nil {
			return err
		}
	default:
		leftover = &piece{parts: []*vector.BatchBuilder{w.rows}, rows: rows, bytes: w.rows.Size()}
		w.rows = w.sink.file.newRows()
	}
	return w.sink.submit(morsel, leftover, true)
}

func (w *sinkWriter) Flush() (err error) {
	if w.rows.Len() > 0 {
		err = w.EndMorsel(w.morsel)
	}
	w.rows.Release()
	return err
}
