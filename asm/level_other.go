//go:build !amd64 || purego

package asm

func cpuLevels() []Level { return nil }

func kernelsOf(Level) kernels { return kernels{} }
