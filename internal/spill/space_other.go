//go:build !linux && !darwin && !freebsd && !windows

package spill

func freeSpace(string) (bytes int64, known bool) { return 0, false }
