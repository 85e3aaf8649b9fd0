package sqltest

import (
	"strings"
	"testing"
)

func TestDiff(t *testing.T) {
	table := func(text string) *Table {
		rows := &Table{Types: []string{"VARCHAR", "DOUBLE"}}
		for line := range strings.FieldsSeq(text) {
			rows.Rows = append(rows.Rows, splitCSV(line))
		}
		return rows
	}
	for _, c := range []struct {
		got, want          string
		inOrder, unordered bool
	}{
		{"a,1 b,nan", "a,1.0000000000001 b,-nan", true, true},
		{"a,1 a,2", "a,2 a,1", false, true},
		{"a,1 a,1 a,2", "a,1 a,2 a,2", false, false},
		{"a,1", "a,1.001", false, false},
		{"a,inf", "a,1e308", false, false},
		{"a,nan", "a,", false, false},
		{"1,1", "1.0,1", false, false},
		{`"",1`, ",1", false, false},
	} {
		got, want := table(c.got), table(c.want)
		if (Diff(got, want, true) == "") != c.inOrder || (Diff(got, want, false) == "") != c.unordered {
			t.Errorf("wrong verdict on %+v", c)
		}
	}
}
