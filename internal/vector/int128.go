package vector

import (
	"math"
	"math/big"
	"math/bits"
	"strconv"
)

// Int128 is a signed 128-bit integer, laid out as Arrow's Decimal128.
type Int128 struct {
	Lo uint64
	Hi int64
}

// Int128Of widens x.
func Int128Of(x int64) Int128 { return Int128{uint64(x), x >> 63} }

// IsInt64 reports whether a fits an int64.
func (a Int128) IsInt64() bool { return a.Hi == int64(a.Lo)>>63 }

// Int64 returns the low 64 bits.
func (a Int128) Int64() int64 { return int64(a.Lo) }

// Add returns a+b, and whether it is exact.
func (a Int128) Add(b Int128) (Int128, bool) {
	lo, carry := bits.Add64(a.Lo, b.Lo, 0)
	hi := a.Hi + b.Hi + int64(carry)
	return Int128{lo, hi}, (a.Hi^hi)&(b.Hi^hi) >= 0
}

// Sub returns a-b, and whether it is exact.
func (a Int128) Sub(b Int128) (Int128, bool) {
	lo, borrow := bits.Sub64(a.Lo, b.Lo, 0)
	hi := a.Hi - b.Hi - int64(borrow)
	return Int128{lo, hi}, (a.Hi^b.Hi)&(a.Hi^hi) >= 0
}

// Neg returns -a. The smallest value is its own negation.
func (a Int128) Neg() Int128 {
	n, _ := Int128{}.Sub(a)
	return n
}

func (a Int128) magnitude() (hi, lo uint64) {
	if a.Hi < 0 {
		a = a.Neg()
	}
	return uint64(a.Hi), a.Lo
}

func signed(hi, lo uint64, negative bool) Int128 {
	if negative {
		return Int128{lo, int64(hi)}.Neg()
	}
	return Int128{lo, int64(hi)}
}

// Mul returns a*b, and whether it is exact.
func (a Int128) Mul(b Int128) (Int128, bool) {
	aHi, aLo := a.magnitude()
	bHi, bLo := b.magnitude()
	hi, lo := bits.Mul64(aLo, bLo)
	over1, cross1 := bits.Mul64(aHi, bLo)
	over2, cross2 := bits.Mul64(aLo, bHi)
	hi, carry := bits.Add64(hi, cross1+cross2, 0)
	negative := a.Hi^b.Hi < 0
	fits := int64(hi) >= 0 || negative && hi == 1<<63 && lo == 0
	return signed(hi, lo, negative), fits && (aHi == 0 || bHi == 0) && over1|over2|carry == 0
}

// QuoRem divides toward zero, as Go does. b must not be zero.
func (a Int128) QuoRem(b Int128) (quotient, remainder Int128) {
	aHi, aLo := a.magnitude()
	bHi, bLo := b.magnitude()
	var qHi, qLo uint64
	if bHi == 0 {
		qHi = aHi / bLo
		qLo, aLo = bits.Div64(aHi%bLo, aLo, bLo)
		aHi = 0
	} else {
		for shift := bits.LeadingZeros64(bHi) - bits.LeadingZeros64(aHi); shift >= 0; shift-- {
			lo, borrow := bits.Sub64(aLo, bLo<<shift, 0)
			hi, borrow := bits.Sub64(aHi, bHi<<shift|bLo>>(64-shift), borrow)
			if borrow == 0 {
				aHi, aLo, qLo = hi, lo, qLo|1<<shift
			}
		}
	}
	return signed(qHi, qLo, a.Hi^b.Hi < 0), signed(aHi, aLo, a.Hi < 0)
}

// Less reports whether a < b.
func (a Int128) Less(b Int128) bool { return a.Hi < b.Hi || a.Hi == b.Hi && a.Lo < b.Lo }

// Compare returns -1, 0 or 1.
func (a Int128) Compare(b Int128) int {
	switch {
	case a == b:
		return 0
	case a.Less(b):
		return -1
	}
	return 1
}

// Float64 returns about the nearest double.
func (a Int128) Float64() float64 {
	if a.IsInt64() {
		return float64(a.Int64())
	}
	hi, lo := a.magnitude()
	return math.Copysign(float64(hi)*0x1p64+float64(lo), float64(a.Hi))
}

// Big returns a as a big.Int.
func (a Int128) Big() *big.Int {
	x := big.NewInt(a.Hi)
	return x.Lsh(x, 64).Add(x, new(big.Int).SetUint64(a.Lo))
}

func (a Int128) String() string {
	if a.IsInt64() {
		return strconv.FormatInt(a.Int64(), 10)
	}
	return a.Big().String()
}

var powersOfTen = func() (powers [MaxPrecision + 1]Int128) {
	powers[0] = Int128Of(1)
	for i := 1; i < len(powers); i++ {
		powers[i], _ = powers[i-1].Mul(Int128Of(10))
	}
	return powers
}()

// Pow10 returns 10^n, for n up to MaxPrecision.
func Pow10(n int) Int128 { return powersOfTen[n] }
