//go:build !purego

#include "textflag.h"
#include "neon_arm64.h"

// WIDEN2, WIDEN4 and WIDEN8 store vector v with lanes that many times as wide. low and high extend one half each.
#define WIDEN2(low, high, size, v) low(size, v, 6); high(size, v, 7); VST1.P [V6.B16, V7.B16], 32(R0)
#define WIDEN4(low, high, size, v) low(size, v, 4); high(size, v, 5); WIDEN2(low, high, size+1, 4); WIDEN2(low, high, size+1, 5)
#define WIDEN8(low, high, size, v) low(size, v, 2); high(size, v, 3); WIDEN4(low, high, size+1, 2); WIDEN4(low, high, size+1, 3)

#define EXTEND(widen, low, high, size) \
	UNARY_ARGS; \
loop: \
	VLD1.P 32(R1), [V0.B16, V1.B16]; \
	widen(low, high, size, 0); \
	widen(low, high, size, 1); \
	NEXT(32>>size); \
	RET

// NARROW2, NARROW4 and NARROW8 load that many vectors and keep the low end of each lane.
#define NARROW2(lanes, to) VLD1.P 32(R1), [V0.B16, V1.B16]; VUZP1 V1.lanes, V0.lanes, to.lanes
#define NARROW4(lanes, to) NARROW2(lanes, V2); NARROW2(lanes, V3); VUZP1 V3.lanes, V2.lanes, to.lanes
#define NARROW8(lanes, to) NARROW4(lanes, V4); NARROW4(lanes, V5); VUZP1 V5.lanes, V4.lanes, to.lanes

#define TRUNCATE(narrow, lanes, rows) \
	UNARY_ARGS; \
loop: \
	narrow(lanes, V6); \
	VST1.P [V6.B16], 16(R0); \
	NEXT(rows); \
	RET

TEXT ·convert8From16NEON(SB), NOSPLIT, $0-24
	TRUNCATE(NARROW2, B16, 16)

TEXT ·convert8From32NEON(SB), NOSPLIT, $0-24
	TRUNCATE(NARROW4, B16, 16)

TEXT ·convert8From64NEON(SB), NOSPLIT, $0-24
	TRUNCATE(NARROW8, B16, 16)

TEXT ·convert16From8NEON(SB), NOSPLIT, $0-24
	EXTEND(WIDEN2, SXTL_, SXTL2_, 0)

TEXT ·convert16From32NEON(SB), NOSPLIT, $0-24
	TRUNCATE(NARROW2, H8, 8)

TEXT ·convert16From64NEON(SB), NOSPLIT, $0-24
	TRUNCATE(NARROW4, H8, 8)

TEXT ·convert32From8NEON(SB), NOSPLIT, $0-24
	EXTEND(WIDEN4, SXTL_, SXTL2_, 0)

TEXT ·convert32From16NEON(SB), NOSPLIT, $0-24
	EXTEND(WIDEN2, SXTL_, SXTL2_, 1)

TEXT ·convert32From64NEON(SB), NOSPLIT, $0-24
	TRUNCATE(NARROW2, S4, 4)

TEXT ·convert64From8NEON(SB), NOSPLIT, $0-24
	EXTEND(WIDEN8, SXTL_, SXTL2_, 0)

TEXT ·convert64From16NEON(SB), NOSPLIT, $0-24
	EXTEND(WIDEN4, SXTL_, SXTL2_, 1)

TEXT ·convert64From32NEON(SB), NOSPLIT, $0-24
	EXTEND(WIDEN2, SXTL_, SXTL2_, 2)

TEXT ·widenCodes8NEON(SB), NOSPLIT, $0-24
	EXTEND(WIDEN4, UXTL_, UXTL2_, 0)

TEXT ·widenCodes16NEON(SB), NOSPLIT, $0-24
	EXTEND(WIDEN2, UXTL_, UXTL2_, 1)

// ramp takes any n from 8 up: its last store overlaps the one before.
TEXT ·rampNEON(SB), NOSPLIT, $0-32
	MOVD dst+0(FP), R0
	MOVD n+8(FP), R3
	MOVD start+16(FP), R4
	MOVD step+24(FP), R5
	MOVD $·setBits+(255*32)(SB), R6 // 0 to 7
	VLD1 (R6), [V0.S4, V1.S4]
	VDUP R4, V4.S4
	VDUP R5, V5.S4
	MUL_(2, 5, 0, 0)
	MUL_(2, 5, 1, 1)
	VADD V4.S4, V0.S4, V0.S4
	VADD V4.S4, V1.S4, V1.S4
	SUB  $8, R3
	ADD  R3<<2, R0, R7
	MUL  R3, R5, R6
	VDUP R6, V6.S4
	VADD V6.S4, V0.S4, V2.S4
	VADD V6.S4, V1.S4, V3.S4
	VSHL $3, V5.S4, V5.S4

loop:
	VST1.P [V0.S4, V1.S4], 32(R0)
	VADD   V5.S4, V0.S4, V0.S4
	VADD   V5.S4, V1.S4, V1.S4
	NEXT(8)
	VST1   [V2.S4, V3.S4], (R7)
	RET

// unpack follows an unpackPlan, eight values at a time.
TEXT ·unpackNEON(SB), NOSPLIT, $0-40
	MOVD   dst+0(FP), R0
	MOVD   src+8(FP), R1
	MOVD   n+16(FP), R3
	MOVD   width+24(FP), R4
	MOVD   plan+32(FP), R5
	VLD1.P 64(R5), [V16.B16, V17.B16, V18.B16, V19.B16] // low, high
	VLD1   (R5), [V20.S4, V21.S4, V22.S4, V23.S4]       // right, left
	NEG_(2, 20, 20)
	NEG_(2, 21, 21)
	MOVD   $1, R6
	LSL    R4, R6
	SUB    $1, R6
	VDUP   R6, V31.S4
	ADD    R4>>1, R1, R2

loop:
	VLD1.P (R1)(R4), [V4.B16]
	VLD1.P (R2)(R4), [V5.B16]
	VTBL   V16.B16, [V4.B16], V0.B16
	VTBL   V17.B16, [V5.B16], V1.B16
	VTBL   V18.B16, [V4.B16], V2.B16
	VTBL   V19.B16, [V5.B16], V3.B16
	USHL_(2, 20, 0, 0)
	USHL_(2, 21, 1, 1)
	USHL_(2, 22, 2, 2)
	USHL_(2, 23, 3, 3)
	VORR   V2.B16, V0.B16, V0.B16
	VORR   V3.B16, V1.B16, V1.B16
	VAND   V31.B16, V0.B16, V0.B16
	VAND   V31.B16, V1.B16, V1.B16
	VST1.P [V0.S4, V1.S4], 32(R0)
	NEXT(8)
	RET
