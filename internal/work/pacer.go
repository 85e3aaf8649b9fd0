package work

import "iter"

// stride is how many rows of a simple loop take a millisecond or so.
const stride = 1 << 16

// Pacer lets loops without an error path of their own ask for cancellation now and then. After an error every
// loop ends at once and leaves its results unfinished, so its owner must look at Err. The zero Pacer never stops.
type Pacer struct {
	Canceled func() error
	Err      error
	rows     int
}

// Stopped counts some rows of work, and reports whether to give up.
func (p *Pacer) Stopped(rows int) bool {
	if p.rows += rows; p.rows >= stride && p.Err == nil && p.Canceled != nil {
		p.rows, p.Err = 0, p.Canceled()
	}
	return p.Err != nil
}

// Spans cuts the rows lo to hi into short ranges.
func (p *Pacer) Spans(lo, hi int) iter.Seq2[int, int] {
	return func(yield func(lo, hi int) bool) {
		for ; lo < hi; lo += stride {
			if end := min(lo+stride, hi); p.Stopped(end-lo) || !yield(lo, end) {
				return
			}
		}
	}
}
