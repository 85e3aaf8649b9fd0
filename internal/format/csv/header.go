package csv

import (
	"bytes"
	"slices"
	"strings"

	"github.com/braid/braid/internal/format/fileset"
	"github.com/braid/braid/sqlerr"
)

// missingWords stand for a missing value, so they do not make a row a header.
var missingWords = []string{"na", "n/a", "#n/a", "null", "none", "nil", "missing", "unknown", "-", "--", "?", ".", `\n`}

// continuesHeader reports whether the second line has names or units, where it would be read as data:
// it has no typed value, and it alone has text in columns that are typed below.
func (s *sniffer) continuesHeader(lines []line) bool {
	if o := s.o; !o.detect || o.skipStated || o.allText || o.columns != nil || o.types != nil {
		return false
	}
	if len(lines) < 4 || len(lines[1].cells) < 2 || s.typedCells(lines[1]) > 0 {
		return false
	}
	first, second, misfits := lines[0], lines[1], 0
	for column, cell := range second.cells {
		if s.namesType(lines[1:], column) && !slices.Contains(missingWords, strings.ToLower(cell)) {
			misfits++
		}
	}
	// One such text beside other values may be a stray, unless the first line leaves the names to this one.
	return misfits > 1 || misfits == 1 && (second.filled == 1 || first.filled+1 < second.filled)
}

// secondHeader is the error for such a line, at an offset of the file and below some text.
func secondHeader(offset int64, above []byte) error {
	lines := bytes.Count(above, []byte("\n")) + bytes.Count(above, []byte("\r")) - bytes.Count(above, []byte("\r\n"))
	return fileset.Faultf(offset, sqlerr.InvalidText, "the row has text where the rows below have numbers or dates, like a second row of the header; "+
		"set skip = %d if it has the names, skip = %d with header = false and names = [...] if it has units, or all_varchar = true if it is data",
		lines, lines+1)
}
