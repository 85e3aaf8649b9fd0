package asm

import (
	"slices"
	"testing"
)

func TestLevelByName(t *testing.T) {
	defer activate(Active())
	levels := Supported()
	best := levels[len(levels)-1]
	for _, name := range []string{"", "none", "avx2", "avx512", "neon", "sse9"} {
		want, known := best, name == ""
		if i := slices.IndexFunc(levels, func(l Level) bool { return l.String() == name }); i >= 0 {
			want, known = levels[i], true
		}
		if err := useNamed(name); Active() != want || (err == nil) != known {
			t.Errorf("BRAID_SIMD=%s gives %v and error %v, want %v", name, Active(), err, want)
		}
	}
}

func TestShortSlicesPanic(t *testing.T) {
	words, values := make([]uint64, 128), make([]int32, 128)
	codes := make([]uint32, 128)
	for name, call := range map[string]func(){
		"Hash64":    func() { Hash64(words[:127], words, 0) },
		"MaskRange": func() { MaskRange(words[:1], values, 0, 1) },
		"MaskLess":  func() { MaskLess(words, values, values[:127]) },
		"MaskToSel": func() { MaskToSel(codes[:127], words[:2]) },
		"Gather":    func() { Gather(values[:127], values, codes) },
		"Add":       func() { Add(values[:127], values, values) },
		"Probe":     func() { Probe(codes, codes[:127], make([]Bucket, 1), words) },
		"Unpack":    func() { Unpack(codes, make([]byte, 47, 64), 3) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("no panic")
				}
			}()
			call()
		})
	}
}

func TestBuffersStayOnTheStack(t *testing.T) {
	allocations := testing.AllocsPerRun(10, func() {
		var mask [2]uint64
		var values [128]int32
		var sel [128]uint32
		var packed [16]byte
		MaskRange(mask[:], values[:], 0, 1)
		MaskToSel(sel[:], mask[:])
		Unpack(sel[:], packed[:], 1)
		HashBytes(packed[:], 0)
	})
	if allocations != 0 {
		t.Errorf("%v allocations, want none", allocations)
	}
}
