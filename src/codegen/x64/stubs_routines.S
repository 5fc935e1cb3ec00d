/* The routines that stubs.c declares. A stub leaves its argument in r11. */
#include "codegen/x64/routine.inc"

    .text

#define VECTORS 80         /* offsetof(passing_registers, vectors) */
#define REGISTERS_AREA 216 /* their size, and a word that aligns the stack */

.macro save_arguments base
    mov [\base + 8 * 1], rcx
    mov [\base + 8 * 2], rdx
    mov [\base + 8 * 6], rsi
    mov [\base + 8 * 7], rdi
    mov [\base + 8 * 8], r8
    mov [\base + 8 * 9], r9
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    vmovups [\base + VECTORS + 16 * \n], xmm\n
    .endr
.endm

.macro load_arguments base
    mov rcx, [\base + 8 * 1]
    mov rdx, [\base + 8 * 2]
    mov rsi, [\base + 8 * 6]
    mov rdi, [\base + 8 * 7]
    mov r8, [\base + 8 * 8]
    mov r9, [\base + 8 * 9]
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    vmovq xmm\n, qword ptr [\base + VECTORS + 16 * \n]
    vmovhps xmm\n, xmm\n, qword ptr [\base + VECTORS + 16 * \n + 8]
    .endr
.endm

/* Copies `size` bytes, a multiple of 16, and leaves `size` negative. */
.macro copy to, from, size
    jmp 2f
1:  vmovups xmm15, [\from + \size]
    vmovups [\to + \size], xmm15
2:  sub \size, 16
    jae 1b
.endm

routine x64_enter
    push rbp
    .cfi_def_cfa_offset 16
    .cfi_offset rbp, -16
    mov rbp, rsp
    .cfi_def_cfa_register rbp
    push rbx
    push r12
    push r13
    push r14
    push r15
    push r15
    .cfi_offset rbx, -24
    .cfi_offset r12, -32
    .cfi_offset r13, -40
    .cfi_offset r14, -48
    .cfi_offset r15, -56
    xor r15d, r15d /* so that no stale reference of the caller is saved in a later frame of C */
    mov rax, rdi
    mov r14, rsi
    mov rbx, rdx
    lea r12, [rcx + r8]
    mov r13, r9

    sub rsp, r9
    sub rsp, r8
    copy rsp, rcx, r8
    load_arguments rbx
    call rax

    mov [rbx + 8 * 0], rax
    mov [rbx + 8 * 2], rdx
    vmovups [rbx + VECTORS], xmm0
    vmovups [rbx + VECTORS + 16], xmm1
    copy r12, rsp, r13

    lea rsp, [rbp - 40]
    pop r15
    pop r14
    pop r13
    pop r12
    pop rbx
    pop rbp
    .cfi_def_cfa rsp, 8
    ret
end x64_enter

routine x64_trap_routine
    .cfi_undefined rip
    mov rdi, rsp
    and rsp, -16
    call runtime_trap_hook@PLT
end x64_trap_routine

/* Stands between a call and its function, and goes on wherever the hook says. */
.macro detour name, hook
routine \name
    sub rsp, REGISTERS_AREA
    .cfi_adjust_cfa_offset REGISTERS_AREA
    save_arguments rsp
    lea rdi, [rsp + REGISTERS_AREA]
    mov rsi, r11
    call \hook@PLT
    load_arguments rsp
    add rsp, REGISTERS_AREA
    .cfi_adjust_cfa_offset -REGISTERS_AREA
    jmp rax
end \name
.endm

detour x64_compile_routine, runtime_compile_hook
detour x64_tick_routine, runtime_tick_hook

routine target_land
    mov rsp, rdi
    jmp rsi
end target_land

routine x64_c_entry_routine
    sub rsp, REGISTERS_AREA
    .cfi_adjust_cfa_offset REGISTERS_AREA
    save_arguments rsp
    mov rdi, r11
    mov rsi, rsp
    call runtime_c_entry_hook@PLT
    mov rax, [rsp]
    vmovups xmm0, [rsp + VECTORS]
    add rsp, REGISTERS_AREA
    .cfi_adjust_cfa_offset -REGISTERS_AREA
    ret
end x64_c_entry_routine

    .section .note.GNU-stack, "", @progbits
