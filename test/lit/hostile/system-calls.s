# Replayed code cannot make a system call. `create` is set up to make the file `made`, as the program
# shows, but has a no-op in place of the call. Its distillate has its code, which is then changed.
#
# RUN: rm -rf %t && mkdir %t && cd %t
# RUN: sed 's/xchg %%ax, %%ax/syscall/' %s | %clang -no-pie -xassembler - -o program
# RUN: ./program && rm made
# RUN: %linewise distill %s -f create -o create && %linewise verify create
# RUN: %linewise distill %s -f hidden -o hidden && %linewise verify hidden
#
# DEFINE: %{with} = %python %S/Inputs/replace_no_op.py
# DEFINE: %{verify} = %exits 3 %linewise verify changed | FileCheck %s
# RUN: %{with} 0f05 create && %{verify}
# RUN: %{with} 0f05 hidden && %{verify}
# RUN: %{with} cd80 create && %{verify}
# RUN: %{with} 0f34 create && %{verify}
# CHECK: not verifiable: it makes a system call
#
# A far return could leave for code that is not decoded first.
# RUN: %{with} 48cb create && %{verify} --check-prefix=FAR
# RUN: %{with} 48cf create && %{verify} --check-prefix=FAR
# FAR: not verifiable: it has an instruction that cannot be replayed
#
# The prover goes past a `write`, but the replay of the leak behind it does not.
# RUN: not %linewise leaks program -f leaky --secret rsi \
# RUN:   | FileCheck %s --check-prefix=LEAK --implicit-check-not=made
# LEAK: it makes a system call
# RUN: not ls made

        .macro function name
        .globl \name
        .type \name, @function
\name:
        .endm

        .macro prepare_creat
        mov $85, %eax
        lea made(%rip), %rdi
        mov $0600, %esi
        .endm

        function create
        prepare_creat
        xchg %ax, %ax
        ret
        .size create, . - create

# The no-op is in the middle of another instruction, a mov to %ecx.
        function hidden
        prepare_creat
        jmp 1f + 1
1:      .byte 0xb9, 0x66, 0x90, 0xc3, 0x90
        ret
        .size hidden, . - hidden

        function leaky
        movzbl %sil, %r8d
        mov $1, %eax
        mov $1, %edi
        mov $made, %esi
        mov $4, %edx
        syscall
        mov table(, %r8, 8), %rax
        ret
        .size leaky, . - leaky

        function main
        call create
        xor %eax, %eax
        ret
        .size main, . - main

        .section .rodata
made:   .string "made"
        .bss
        .type table, @object
table:  .zero 2048
        .size table, 2048
        .section .note.GNU-stack, "", @progbits
