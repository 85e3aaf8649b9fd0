package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var sqlBlock = regexp.MustCompile("(?ms)^```sql\r?\n(.*?)^```")

// The sql blocks of a page run in order, in one database and an empty folder. SQL that cannot run is fenced as text.
func TestTheManualsSQLRuns(t *testing.T) {
	needWarehouse := []string{"iceberg.md", "tables.md"}
	pages, _ := filepath.Glob("../../docs/*.md") // only a malformed pattern fails
	top, _ := filepath.Glob("../../*.md")
	blocks := 0
	for _, page := range append(pages, top...) {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		args := []string{"sql"}
		for _, block := range sqlBlock.FindAllSubmatch(text, -1) {
			args, blocks = append(args, "-c", string(block[1])), blocks+1
		}
		if len(args) == 1 {
			continue
		}
		if slices.Contains(needWarehouse, filepath.Base(page)) {
			args = append(args, "--warehouse", "warehouse")
		}
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Chdir(t.TempDir())
			var stdout, stderr strings.Builder
			if status := run(args, strings.NewReader(""), &stdout, &stderr); status != 0 {
				t.Errorf("exited %d with %s", status, stderr.String())
			}
		})
	}
	if blocks == 0 {
		t.Error("the manual has no SQL")
	}
}
