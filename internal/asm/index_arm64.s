//go:build !purego

#include "textflag.h"
#include "neon_arm64.h"

// MATCHES sets to, four bits for each of the sixteen bytes at address, where they equal those of vector wanted.
#define MATCHES(address, wanted, to) \
	VLD1  (address), [V0.B16]; \
	VCMEQ wanted.B16, V0.B16, V0.B16; \
	NIBBLES_(0, 0); \
	FMOVD F0, to

// index goes through sixteen positions at a time, and compares the needle where its first and last bytes match.
TEXT ·indexNEON(SB), NOSPLIT, $0-40
	MOVD  haystack+0(FP), R0
	MOVD  needle+8(FP), R1
	MOVD  n+16(FP), R2
	MOVD  m+24(FP), R3
	SUB   $1, R3
	ADD   R3, R1, R5
	VLD1R (R1), [V30.B16]
	VLD1R (R5), [V31.B16]
	SUB   R3, R2
	SUBS  $16, R2
	ADD   R2, R0, R4 // the last window
	BGE   window

	// With fewer than sixteen positions, the last bytes are loaded from further back and shifted into place.
	ADD R3, R4, R5
	MATCHES(R0, V30, R6)
	MATCHES(R5, V31, R7)
	NEG R2<<2, R2
	LSR R2, R7
	AND R7, R6
	B   filtered

window:
	ADD   R3, R0, R5
	VLD1  (R0), [V0.B16]
	VLD1  (R5), [V1.B16]
	VCMEQ V30.B16, V0.B16, V0.B16
	VCMEQ V31.B16, V1.B16, V1.B16
	VAND  V1.B16, V0.B16, V0.B16
	NIBBLES_(0, 0)
	FMOVD F0, R6

filtered:
	ANDS $0x1111111111111111, R6
	BNE  candidate

next:
	CMP  R4, R0
	BHS  absent
	ADD  $16, R0
	CMP  R4, R0
	CSEL LO, R0, R4, R0
	B    window

candidate:
	RBIT R6, R7
	CLZ  R7, R7
	ADD  R7>>2, R0, R7
	MOVD R3, R8

compare:
	SUBS  $1, R8
	BEQ   found
	MOVBU (R7)(R8), R9
	MOVBU (R1)(R8), R10
	CMP   R9, R10
	BEQ   compare
	SUB   $1, R6, R9
	ANDS  R9, R6
	BNE   candidate
	B     next

found:
	MOVD haystack+0(FP), R0
	SUB  R0, R7
	MOVD R7, ret+32(FP)
	RET

absent:
	MOVD $-1, R7
	MOVD R7, ret+32(FP)
	RET
