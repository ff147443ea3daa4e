# Static keys are off and the CPU lacks every feature, unless the guide says otherwise. The tables
# are laid out as Linux has them, and verify runs the code as it was patched.

# RUN: %clang -c %s -o %t.o
# RUN: %clang -Wa,-defsym,OLD=1 -c %s -o %t.old.o
# DEFINE: %{object} = %t.o
# DEFINE: %{function} = keys
# DEFINE: %{check} = %linewise distill %{object} -f %{function} --guide %t.guide -o %t && \
# DEFINE:   %linewise verify %t && %linewise show %t | \
# DEFINE:   FileCheck %s --implicit-check-not='{{[&]seen_}}' --check-prefix

# RUN: echo > %t.guide && %{check} OFF
# OFF: keys: 1 path
# OFF: &seen_inverted
# OFF: the static key far_key is off
# OFF: the static key near_key is off

# RUN: echo 'enable near_key, far_key' > %t.guide && %{check} ON
# ON: keys: 1 path
# ON: &seen_near
# ON: &seen_far
# ON: the static key near_key is on

# RUN: echo 'enable seen_far' > %t.guide
# RUN: %exits 2 %linewise distill %t.o -f keys --guide %t.guide 2>&1 | FileCheck %s --check-prefix=NO-KEY
# NO-KEY: .guide:1: column 8: no static branch in the machine code has this key

	.macro static_branch key, flags, target
	.pushsection __jump_table, "aw"
	.long 1b - ., \target - .
	.quad \key + \flags - .
	.popsection
	.endm

	.globl keys
	.type keys, @function
keys:
1:	jmp 2f				# as compiled, before objtool
	static_branch near_key, 2, 2f
	jmp 3f
2:	incl seen_near(%rip)
3:
1:	.byte 0x0f, 0x1f, 0x44, 0, 0	# after objtool, with its target in another section
	static_branch far_key, 2, .Lcold
.Lback:
1:	.byte 0x66, 0x90
	static_branch near_key, 1, 4f
	ret
4:	incl seen_inverted(%rip)
	ret
	.size keys, . - keys

	.section .text.unlikely, "ax"
.Lcold:	incl seen_far(%rip)
	jmp .Lback

# REDEFINE: %{function} = features
# RUN: echo > %t.guide && %{check} LACKS
# RUN: echo 'feature 9*32 + 9' > %t.guide && %{check} HAS
# REDEFINE: %{object} = %t.old.o
# RUN: %{check} HAS
# RUN: echo > %t.guide && %{check} LACKS
# LACKS: &seen_original
# LACKS: &seen_inverted
# LACKS: the CPU lacks feature 9*32 + 9
# HAS: &seen_replacement
# HAS: the CPU has feature 9*32 + 9

	.macro alternative feature, not, variable
	.pushsection .altinstr_replacement, "ax"
3:	incl \variable(%rip)
4:	.popsection
	.pushsection .altinstructions, "a"
	.long 1b - ., 3b - .
	.ifdef OLD
	.short \feature | \not << 15
	.else
	.short \feature, \not
	.endif
	.byte 2b - 1b, 4b - 3b
	.popsection
	.endm

	.text
	.globl features
	.type features, @function
features:
1:	incq seen_original(%rip)
2:	alternative 297, 0, seen_replacement
1:	.nops 6
2:	alternative 297, 1, seen_inverted
	ret
	.size features, . - features

# A conditional jump to a thunk, which the kernel turns into two instructions.
# RUN: echo 'stub rsi' > %t.guide
# RUN: %linewise verify %t.o -f conditional --guide %t.guide | FileCheck %s --check-prefix=BRANCH
# BRANCH: 3 of 3 paths verified
	.globl conditional
	.type conditional, @function
conditional:
	cmp $1, %edi
	jb __x86_return_thunk
	je __x86_indirect_thunk_rsi
	ud2
	.size conditional, . - conditional

	.data
	.balign 8
	.irp name, near_key, seen_near, seen_far, seen_inverted, seen_original, seen_replacement
	.type \name, @object
\name:	.quad 0
	.size \name, 8
	.endr
