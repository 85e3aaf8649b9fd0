package braid_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestRefusedCSVNamesAWayThatWorks(t *testing.T) {
	db, path := twoWorkers(t), filepath.Join(t.TempDir(), "prices.csv")
	must(t, os.WriteFile(path, []byte("1,$5\n2,$6\nTotal,$11\n"), 0o600))
	must(t, db.Exec(t.Context(), `CREATE TABLE t (id INT, price INT)`))
	for statement, want := range map[string]string{
		"FROM '" + path + "'":                            "options follow the path in read_csv('" + path + "', ...)",
		"COPY t FROM '" + path + "' (drop_units = true)": "set totals_row = true",
	} {
		if err := db.Exec(t.Context(), statement); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", statement, err, want)
		}
	}
	must(t, db.Exec(t.Context(), "COPY t FROM '"+path+"' (drop_units = true, totals_row = true)"))
	expect(t, db, "11", `SELECT sum(price) FROM t`)
}
