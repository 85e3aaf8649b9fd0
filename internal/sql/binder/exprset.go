package binder

import (
	"hash/maphash"
	"math"
	"slices"

	"github.com/braid/braid/plan"
)

// exprSet numbers expressions, and finds equal ones without comparing each with all.
type exprSet struct {
	all     []*plan.Expr
	buckets map[uint64][]int // of all[:hashed]
	hashed  int
}

// find returns the number of an expression equal to e, or -1.
func (s *exprSet) find(e *plan.Expr) int {
	if len(s.all) <= 16 {
		return slices.IndexFunc(s.all, e.Equal)
	}
	if s.buckets == nil {
		s.buckets = map[uint64][]int{}
	}
	for ; s.hashed < len(s.all); s.hashed++ {
		h := hashExpr(s.all[s.hashed])
		s.buckets[h] = append(s.buckets[h], s.hashed)
	}
	for _, i := range s.buckets[hashExpr(e)] {
		if e.Equal(s.all[i]) {
			return i
		}
	}
	return -1
}

// add returns the number of e, which is new if no expression equals it.
func (s *exprSet) add(e *plan.Expr) (i int, added bool) {
	if i := s.find(e); i >= 0 {
		return i, false
	}
	s.all = append(s.all, e)
	return len(s.all) - 1, true
}

var exprSeed = maphash.MakeSeed()

// hashExpr hashes the first nodes of e, so that its cost has a bound.
func hashExpr(e *plan.Expr) (h uint64) {
	budget := 32
	e.Walk(func(e *plan.Expr) bool {
		word := uint64(e.Op)
		switch e.Op {
		case plan.OpColumn:
			word = uint64(e.Column) << 8
		case plan.OpConstant:
			word = e.Value.Int.Lo + math.Float64bits(e.Value.Float) + maphash.String(exprSeed, e.Value.Text)
		}
		h = (h ^ word) * 0x9e3779b97f4a7c15
		budget--
		return budget > 0
	})
	return h
}
