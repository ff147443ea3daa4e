# The instructions whose accesses are not simply their operands. The lifter and the replay work
# these out separately; the counts are over two witnesses, and include the read of `ret`.

# RUN: %clang -c %s -o %t.o
# DEFINE: %{verify} = %linewise verify %t.o --function

.macro function name
    .globl \name
    .type \name, @function
\name:
.endm

.macro return name
    ret
    .size \name, . - \name
.endm

# RUN: %{verify} updates | FileCheck %s -D#INSTRUCTIONS=12 -D#ACCESSES=12
function updates
    addl $1, (%rdi)
    lock xadd %eax, 4(%rdi)
    xchg %rax, 8(%rdi)
    lock cmpxchg %rcx, 16(%rdi)
    cmovne 24(%rdi), %rax
return updates

# RUN: %{verify} stack | FileCheck %s -D#INSTRUCTIONS=14 -D#ACCESSES=18
function stack
    push %rbp
    mov %rsp, %rbp
    push (%rdi)
    push (%rsp)
    pop (%rsp)
    leave
return stack

# RUN: %{verify} hints | FileCheck %s -D#INSTRUCTIONS=12 -D#ACCESSES=6
function hints
    lea 8(%rdi,%rsi,4), %rax
    nopw (%rax,%rax)
    bt %rsi, %rdi
    prefetcht0 0
    clflush (%rdi)
return hints

# RUN: %{verify} strings | FileCheck %s -D#INSTRUCTIONS=14 -D#ACCESSES=16
function strings
    mov $3, %ecx
    rep movsq
    rep stosb
    lodsw
return strings

# RUN: %{verify} bits | FileCheck %s -D#INSTRUCTIONS=10 -D#ACCESSES=8
function bits
    mov $-70, %rax
    bt %rax, (%rdi)
    bts %esi, (%rdi)
    btrl $35, (%rdi)
return bits

# RUN: %{verify} segments | FileCheck %s -D#INSTRUCTIONS=8 -D#ACCESSES=8
function segments
    mov %fs:0x28, %rax
    incl %gs:8
    movdqa mask(%rip), %xmm0
return segments

# RUN: %{verify} elements | FileCheck %s -D#INSTRUCTIONS=12 -D#ACCESSES=16
function elements
    vmovdqa mask(%rip), %xmm1
    vpmaskmovd (%rdi), %xmm1, %xmm2
    vpmaskmovd %xmm2, %xmm1, (%rsi)
    vpsrld $28, %xmm2, %xmm2
    vpgatherdd %xmm1, (%rdx,%xmm2,4), %xmm0
return elements

# CHECK: 1 of 1 path verified ([[#INSTRUCTIONS]] instructions and [[#ACCESSES]] accesses compared)

    .section .rodata
    .p2align 4
mask:
    .long -1, 0, 0, -1
