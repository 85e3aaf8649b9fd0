package engine

import (
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/braid/braid/sqlerr"
)

var sizeUnits = map[string]float64{
	"": 1, "b": 1, "byte": 1, "bytes": 1, "k": 1e3, "kb": 1e3, "m": 1e6, "mb": 1e6, "g": 1e9, "gb": 1e9, "t": 1e12, "tb": 1e12,
	"kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30, "tib": 1 << 40,
}

// ParseSize reads a positive number of bytes, such as 500MB or 1.5 GiB.
func ParseSize(text string) (int64, error) {
	text = strings.TrimSpace(text)
	digits := strings.TrimRightFunc(text, unicode.IsLetter)
	number, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	bytes := number * sizeUnits[strings.ToLower(text[len(digits):])]
	if err == nil && bytes >= 1 && bytes <= math.MaxInt64/8 {
		return int64(bytes), nil
	}
	return 0, sqlerr.New(sqlerr.InvalidParameter, "%q is not a size; write one like 500MB or 2GiB", text)
}

// machineMemory is what the machine and the process's cgroup allow, or 0 where the system does not tell.
var machineMemory = sync.OnceValue(func() (least int64) {
	for _, source := range []struct {
		path, format string
		unit         int64
	}{
		{"/proc/meminfo", "MemTotal: %d", 1 << 10},
		{"/sys/fs/cgroup/memory.max", "%d", 1},
		{"/sys/fs/cgroup/memory/memory.limit_in_bytes", "%d", 1},
	} {
		var n int64
		text, _ := os.ReadFile(source.path) // what cannot be read does not scan either
		if _, err := fmt.Sscanf(string(text), source.format, &n); err == nil && (least == 0 || n*source.unit < least) {
			least = n * source.unit
		}
	}
	return least
})
