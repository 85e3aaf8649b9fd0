package output

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/braid/braid/internal/cast"
	"github.com/braid/braid/vector"
)

const (
	shownRows = 20  // at each end of a long result
	widest    = 100 // columns of a terminal that one cell may take
)

// tablePrinter draws a box for people to read.
type tablePrinter struct {
	w          io.Writer
	fields     []vector.Field
	head, tail [][]string
	rows       int64
}

func newTable(w io.Writer, fields []vector.Field) Printer { return &tablePrinter{w: w, fields: fields} }

func (p *tablePrinter) Write(b *vector.Batch) error {
	row := 0
	for ; row < b.Len && len(p.head) < shownRows; row++ {
		p.head = append(p.head, cellsOf(b, row))
	}
	for row = max(row, b.Len-shownRows); row < b.Len; row++ {
		p.tail = append(p.tail, cellsOf(b, row))
	}
	p.tail, p.rows = p.tail[max(0, len(p.tail)-shownRows):], p.rows+int64(b.Len)
	return nil
}

func cellsOf(b *vector.Batch, row int) []string {
	cells := make([]string, len(b.Columns))
	for i, v := range b.Columns {
		if cells[i] = "NULL"; !v.IsNull(row) {
			cells[i] = string(cast.AppendText(nil, v, row))
		}
	}
	return cells
}

func (p *tablePrinter) End() error {
	var names, types []string
	for _, f := range p.fields {
		names, types = append(names, f.Name), append(types, strings.ToLower(f.Type.String()))
	}
	rows, footer := append([][]string{names, types}, p.head...), fmt.Sprintf("%d rows", p.rows)
	if p.rows > 2*shownRows {
		rows, footer = append(rows, slices.Repeat([]string{"…"}, len(names))), fmt.Sprintf("%s (%d shown)", footer, 2*shownRows)
	} else if p.rows == 1 {
		footer = "1 row"
	}
	rows = append(rows, p.tail...)
	widths := make([]int, len(names))
	for _, cells := range rows {
		for i := range cells {
			cells[i] = printable(cells[i])
			widths[i] = max(widths[i], widthOf(cells[i]))
		}
	}
	rule := func(left, middle, right string) string {
		bars := make([]string, len(widths))
		for i, n := range widths {
			bars[i] = strings.Repeat("─", n+2)
		}
		return left + strings.Join(bars, middle) + right
	}
	box := []string{rule("┌", "┬", "┐")}
	for r, cells := range rows {
		if r == 2 {
			box = append(box, rule("├", "┼", "┤"))
		}
		for i, cell := range cells {
			padding := strings.Repeat(" ", widths[i]-widthOf(cell))
			if cells[i] = cell + padding; p.fields[i].Type.IsNumeric() {
				cells[i] = padding + cell
			}
		}
		box = append(box, "│ "+strings.Join(cells, " │ ")+" │")
	}
	_, err := fmt.Fprintln(p.w, strings.Join(append(box, rule("└", "┴", "┘"), footer), "\n"))
	return err
}

// printable escapes what would act on a terminal, and cuts a long text short.
func printable(text string) string {
	var shown strings.Builder
	used := 0
	for _, r := range text {
		part := string(r)
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			part = strings.Trim(strconv.QuoteRuneToASCII(r), "'")
		}
		if used += widthOf(part); used > widest {
			return shown.String() + "…"
		}
		shown.WriteString(part)
	}
	return shown.String()
}

func widthOf(text string) (columns int) {
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			columns += 2
		default:
			columns++
		}
	}
	return columns
}
