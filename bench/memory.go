package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// peakMemory runs each query once in a child process per engine, and returns the peaks of resident memory in bytes.
func peakMemory(ctx context.Context, suite string) ([]float64, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	var peaks []float64
	for _, side := range chosenEngines() {
		args := []string{"-check", "-peak", "-engine", strings.ToLower(side)}
		for _, name := range []string{"scale", "threads", "nodes", "queries", "set", "data", "timeout"} {
			args = append(args, "-"+name, flag.Lookup(name).Value.String())
		}
		output, err := exec.CommandContext(ctx, self, append(args, suite)...).CombinedOutput()
		var peak float64
		if err == nil {
			_, figure, _ := strings.Cut(string(output), peakLabel)
			_, err = fmt.Sscan(figure, &peak)
		}
		if err != nil {
			return nil, fmt.Errorf("measuring the memory of %s: %w\n%s", side, err, output)
		}
		peaks = append(peaks, peak)
	}
	return peaks, nil
}

const peakLabel = "peak resident bytes:"

// printPeak reads the kernel's mark for this process. On Linux, getrusage would count the parent's memory too.
func printPeak() error {
	status, err := os.ReadFile("/proc/self/status")
	if err != nil {
		return fmt.Errorf("peak memory is measured only on Linux: %w", err)
	}
	_, figure, _ := strings.Cut(string(status), "VmHWM:")
	var kib int64
	if _, err := fmt.Sscan(figure, &kib); err != nil {
		return err
	}
	fmt.Println(peakLabel, kib<<10)
	return nil
}
