package window

import (
	"sort"

	"github.com/braid/braid/internal/vector"
	"github.com/braid/braid/plan"
)

// These functions of a stream's block follow from the places of its rows in their partitions.

func (p *sheet) ranking(out *vector.Vector, call plan.WindowCall, s *scratch) error {
	switch call.Name {
	case "percent_rank", "cume_dist":
		shares, cumulative := vector.Make[float64](out, vector.Double, p.Rows), call.Name == "cume_dist"
		for i := range shares {
			begin, end := p.extent(byPartition, i)
			if firstPeer, peersEnd := p.extent(byPeers, i); cumulative {
				shares[i] = float64(peersEnd-begin) / float64(end-begin)
			} else {
				shares[i] = float64(firstPeer-begin) / float64(max(end-begin-1, 1))
			}
		}
	case "ntile":
		tiles := vector.Make[int64](out, vector.BigInt, p.Rows)
		for i, wanted := range s.integers(p.table.column(call.Args[0]), &p.place) {
			switch begin, end := p.extent(byPartition, i); {
			case s.view.IsNull(i):
				out.SetNull(i)
			case wanted <= 0:
				return tilesError(wanted)
			default:
				tiles[i] = tileOf(p.first+int64(i)-begin, end-begin, wanted)
			}
		}
	case "dense_rank":
		ranks, offset := vector.Make[int64](out, vector.BigInt, p.Rows), p.peersBefore
		for i, peer := range p.place.peer {
			if i > 0 && p.place.partition[i] != p.place.partition[i-1] {
				offset = -int64(peer)
			}
			ranks[i] = offset + int64(peer) + 1
		}
	default:
		ranks, shared := vector.Make[int64](out, vector.BigInt, p.Rows), call.Name == "rank"
		for i := range ranks {
			row := p.first + int64(i)
			if shared {
				row, _ = p.extent(byPeers, i)
			}
			begin, _ := p.extent(byPartition, i)
			ranks[i] = row - begin + 1
		}
	}
	return nil
}

// shifted is lead and lag by a constant. It reads the blocks that lie so far away.
func (p *sheet) shifted(out *vector.Vector, call plan.WindowCall, blocks stream, s *scratch) error {
	w, offset := p.table.window, int64(1)
	if len(call.Args) > 1 {
		offset = min(max(call.Args[1].Value.Int.Int64(), -1<<62), 1<<62)
	}
	if call.Name == "lag" {
		offset = -offset
	}
	values := s.emptyResults(call.Type, w)
	lo, hi := max(p.first+offset, 0), p.first+offset+int64(p.Rows)
	at := sort.Search(len(blocks), func(i int) bool { return blocks[i].first+int64(blocks[i].Rows) > lo })
	for ; at < len(blocks) && blocks[at].first < hi; at++ {
		b, source := &blocks[at], p.table
		if b != p.block {
			rows, err := w.file.Read(b.Block, w.types, &p.neighbour)
			if err != nil {
				return err
			}
			source = &table{window: w, rows: rows}
		}
		values.AppendRange(source.column(call.Args[0]), int(max(lo-b.first, 0)), int(min(hi-b.first, int64(b.Rows))))
	}
	defaults := values.Len()
	if len(call.Args) == 3 {
		values.Append(p.table.column(call.Args[2]))
	}
	s.rows = resize(s.rows, p.Rows)
	for i := range s.rows {
		begin, end := p.extent(byPartition, i)
		switch row := p.first + int64(i) + offset; {
		case begin <= row && row < end:
			s.rows[i] = uint32(row - lo)
		case len(call.Args) == 3:
			s.rows[i] = uint32(defaults + i)
		default:
			s.rows[i] = noRow
		}
	}
	pickRows(out, values.Vector(), s.rows, &s.ids)
	return nil
}

func (s *scratch) emptyResults(t vector.Type, w *Window) *vector.Builder {
	if s.results == nil {
		s.results = vector.NewBuilder(t, w.rt.Memory)
	}
	s.results.Reset()
	return s.results
}
