package main

import (
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/braid/braid/sqlerr"
)

// This file holds every reason for which a difference between the engines is not Braid's fault.
// What the generator avoids, to keep results determinate, is noted where it makes each construct.

// exclusion names the reason to pass over a pair of outcomes, or returns "".
func exclusion(s statement, braid, duck error) string {
	switch {
	case duck == nil:
		// SQL leaves open whether a filter, a LIMIT or a join spares an expression the row on which it fails.
		if isDataError(braid) && !s.strict {
			return "only Braid met an overflow or a bad cast"
		}
		return ""
	case errors.Is(duck, context.DeadlineExceeded):
		return "DuckDB ran out of time"
	case brokeDuck(duck):
		return "DuckDB had an internal error"
	case !hasAny(duck.Error(), "Out of Range Error", "Conversion Error", "Invalid Input Error"):
		// There is no answer to compare with. DuckDB refuses some correlated and outer joins that are valid SQL.
		return "DuckDB refused the statement"
	case isDataError(braid):
		return "both met an overflow or a bad cast"
	case braid == nil && !s.strict:
		return "only DuckDB met an overflow or a bad cast"
	}
	return ""
}

// selfContradiction is the reason when DuckDB gives another outcome under PRAGMA disable_optimizer: one of the two is
// its own fault, or the statement is not determinate.
const selfContradiction = "DuckDB disagrees with itself"

// duckFaults are the mistakes that DuckDB makes with and without its optimizer. A pattern is matched against a
// statement only after shrinking, when little but the cause is left of it.
var duckFaults = []struct {
	class   string
	pattern *regexp.Regexp
	reason  string
}{
	{"rows", regexp.MustCompile(`LATERAL \(SELECT DISTINCT (count|count_if|sum|min|max|quantile_disc|first|last|any_value|arg_m..|b\w+_\w+|regr_count)\(`),
		"DuckDB loses the one row of a lateral aggregate over no rows when DISTINCT follows it"},
}

// duckFault names the fault of DuckDB that a shrunk statement shows, or returns "".
func duckFault(s statement, v verdict) string {
	for _, fault := range duckFaults {
		if fault.class == v.class && fault.pattern.MatchString(strings.Join(s.script(), ";")) {
			return fault.reason
		}
	}
	return ""
}

func isDataError(err error) bool {
	return err != nil && strings.HasPrefix(string(sqlerr.From(err).Code), "22")
}

// brokeDuck tells whether DuckDB must be opened again.
func brokeDuck(err error) bool {
	return err != nil && hasAny(err.Error(), "INTERNAL Error", "FATAL Error")
}

func hasAny(message string, pieces ...string) bool {
	for _, piece := range pieces {
		if strings.Contains(message, piece) {
			return true
		}
	}
	return false
}
