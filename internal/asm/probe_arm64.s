//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "neon_arm64.h"

// NEON has no gather, so these kernels are scalar. What they add to their twins is prefetching and freedom from
// branches.

#define GATHER_FAR(load, from, store, to) \
	MOVD dst+0(FP), R0; \
	MOVD src+8(FP), R1; \
	MOVD idx+16(FP), R2; \
	MOVD n+24(FP), R3; \
	MOVD last+32(FP), R4; \
loop: \
	MOVWU   (4*const_lookahead)(R2), R5; \
	ADD     R5<<from, R1, R5; \
	PRFM    (R5), PLDL1KEEP; \
	MOVWU.P 4(R2), R5; \
	CMP     R4, R5; \
	CSEL    LO, R5, R4, R5; \
	load    (R1)(R5<<from), R5; \
	store.P R5, (1<<to)(R0); \
	NEXT(1); \
	RET

TEXT ·prefetchNEON(SB), NOSPLIT, $0-24
	MOVD src+0(FP), R1
	MOVD idx+8(FP), R2
	MOVD n+16(FP), R3

loop:
	MOVWU.P 4(R2), R5
	ADD     R5<<3, R1, R5
	PRFM    (R5), PLDL1KEEP
	NEXT(1)
	RET

TEXT ·gatherFar32From32NEON(SB), NOSPLIT, $0-40
	GATHER_FAR(MOVW, 2, MOVW, 2)

TEXT ·gatherFar64From32NEON(SB), NOSPLIT, $0-40
	GATHER_FAR(MOVW, 2, MOVD, 3)

TEXT ·gatherFar64From64NEON(SB), NOSPLIT, $0-40
	GATHER_FAR(MOVD, 3, MOVD, 3)

// probe writes every row to the output, and only a hit moves the end of the output past it. It always prefetches,
// which costs little on cores this wide.
TEXT ·probeNEON(SB), NOSPLIT, $0-56
	MOVD hits+0(FP), R0
	MOVD rows+8(FP), R1
	MOVD table+16(FP), R2
	MOVD keys+24(FP), R3
	MOVD n+32(FP), R4
	MOVD size+40(FP), R5
	MOVD $0, R6         // the row
	MOVD $0, R7         // hits so far
	SUB  $1, R4, R19    // the last row
	ADD  R5<<6, R2, R20 // the end of the table
	MOVD $1, R21
	MOVD $2, R22
	MOVD $3, R23
	MOVD $4, R24

row:
	ADD   $const_lookahead, R6, R8
	CMP   R19, R8
	CSEL  LO, R8, R19, R8
	MOVD  (R3)(R8<<3), R8
	UMULH R5, R8, R8
	ADD   R8<<6, R2, R8
	PRFM  (R8), PLDL1KEEP
	MOVD  (R3)(R6<<3), R8
	UMULH R5, R8, R9
	ADD   R9<<6, R2, R9
	MOVD  R5, R17 // buckets not yet visited

bucket:
	// R15 becomes the first slot that matches, or 5. Slots fill from the first, so it is in use if any match is.
	LDP   (R9), (R10, R11)
	LDP   16(R9), (R12, R13)
	MOVD  32(R9), R14
	CMP   R8, R14
	CINC  NE, R24, R15
	CMP   R8, R13
	CSEL  EQ, R23, R15, R15
	CMP   R8, R12
	CSEL  EQ, R22, R15, R15
	CMP   R8, R11
	CSEL  EQ, R21, R15, R15
	CMP   R8, R10
	CSEL  EQ, ZR, R15, R15
	ADD   R15<<2, R9, R10
	MOVWU Bucket_Rows(R10), R10
	MOVW  R6, (R0)(R7<<2)
	MOVW  R10, (R1)(R7<<2)
	MOVHU Bucket_Count(R9), R10
	MOVHU Bucket_Overflow(R9), R11
	CMP   R10, R15
	CINC  LO, R7, R7
	CSEL  LO, ZR, R11, R11
	CBNZ  R11, overflow

next:
	ADD  $1, R6
	CMP  R4, R6
	BLT  row
	MOVD R7, ret+48(FP)
	RET

overflow:
	ADD  $Bucket__size, R9
	CMP  R20, R9
	CSEL EQ, R2, R9, R9
	SUBS $1, R17
	BNE  bucket
	B    next
