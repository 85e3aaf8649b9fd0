package vector

// Lent hides a flat vector from an embedder. It is the underlying type of the public Vector, so a conversion
// leads from either to the other.
type Lent struct{ v *Vector }

// Lend wraps a vector that is flat, or nested.
func Lend(v *Vector) *Lent { return &Lent{v} }

// Vector returns what was lent.
func (l *Lent) Vector() *Vector { return l.v }
