package plan

import "github.com/braid/braid/vector"

// SortKey is one key of an ordering.
type SortKey struct {
	Expr       *Expr
	Descending bool
	NullsFirst bool
}

// Aggregate is a call of an aggregate function.
type Aggregate struct {
	Name string
	Args []*Expr
	// Params are the constant arguments, such as a quantile's fraction or a separator.
	Params   []vector.Value
	Distinct bool
	Filter   *Expr
	Order    []SortKey
	Type     vector.Type
}

// FrameUnit is what a window frame's offsets count.
type FrameUnit uint8

// The units of a frame.
const (
	FrameRange FrameUnit = iota
	FrameRows
	FrameGroups
)

// BoundKind is where a frame starts or ends.
type BoundKind uint8

// The kinds of bound.
const (
	UnboundedPreceding BoundKind = iota
	Preceding
	CurrentRow
	Following
	UnboundedFollowing
)

// FrameBound is one end of a window frame.
type FrameBound struct {
	Kind BoundKind
	// Offset belongs to Preceding and Following. For ROWS and GROUPS it is a BIGINT count. For RANGE
	// it is the value at which the frame ends, such as `key - 3`, in the type of Frame.RangeKey.
	Offset *Expr
}

// FrameExclusion is a frame's EXCLUDE clause.
type FrameExclusion uint8

// What a frame leaves out.
const (
	ExcludeNoOthers FrameExclusion = iota
	ExcludeCurrentRow
	ExcludeGroup
	ExcludeTies
)

// Frame is the rows that a window function sees.
type Frame struct {
	Unit       FrameUnit
	Start, End FrameBound
	Exclude    FrameExclusion
	// RangeKey is the ordering key in the type of a RANGE frame's offsets, when it has any.
	RangeKey *Expr
}

// WindowCall is a window function, or an aggregate, over a frame.
type WindowCall struct {
	Aggregate
	Frame       Frame
	IgnoreNulls bool
}

// JoinKind says which rows a join emits. The left input is probed, the right one is built.
type JoinKind uint8

// The kinds of join.
const (
	InnerJoin JoinKind = iota
	LeftJoin
	RightJoin
	FullJoin
	SemiJoin      // left rows with a match
	AntiJoin      // left rows without one
	RightSemiJoin // right rows with a match
	RightAntiJoin // right rows without one
	MarkJoin      // every left row, and a BOOLEAN that says whether it has a match
	SingleJoin    // a left join in which a second match is an error
)

// EmitsBuildRows reports whether the join emits right rows by whether they have a match,
// so that each of them must meet all of its partners in one place.
func (k JoinKind) EmitsBuildRows() bool {
	return k == RightJoin || k == FullJoin || k == RightSemiJoin || k == RightAntiJoin
}

// NeedsMatch reports whether a left row without a match has no effect.
func (k JoinKind) NeedsMatch() bool {
	return k == InnerJoin || k == RightJoin || k == SemiJoin || k == RightSemiJoin || k == RightAntiJoin
}

// AsOf narrows a join to the nearest right row for which column Left compares with column Right as Op says.
type AsOf struct {
	Left, Right int
	Op          Op
}

// JoinKey is an equality between the two sides of a join. Both expressions have one type.
type JoinKey struct {
	Left, Right *Expr
	NullSafe    bool // IS NOT DISTINCT FROM
}

// Exprs returns the place of each expression in the call, for code that rewrites them.
func (a *Aggregate) Exprs() []**Expr {
	var places []**Expr
	for i := range a.Args {
		places = append(places, &a.Args[i])
	}
	for i := range a.Order {
		places = append(places, &a.Order[i].Expr)
	}
	return appendPresent(places, &a.Filter)
}

// Exprs returns the place of each expression in the call, for code that rewrites them.
func (w *WindowCall) Exprs() []**Expr {
	return appendPresent(w.Aggregate.Exprs(), &w.Frame.Start.Offset, &w.Frame.End.Offset, &w.Frame.RangeKey)
}

func appendPresent(places []**Expr, optional ...**Expr) []**Expr {
	for _, place := range optional {
		if *place != nil {
			places = append(places, place)
		}
	}
	return places
}
