/* The routines that codegen/border.h declares. A stub leaves its argument in r11. */
#include "codegen/x64/routine.inc"

    .text

#define VECTORS 80         /* offsetof(passing_registers, vectors) */
#define REGISTERS_AREA 216 /* their size, and a word that aligns the stack */

/* The fields of an outgoing_call. */
#define STACK 208
#define ARGUMENTS_SIZE 216
#define RESULTS_SIZE 224
#define HAS_VECTORS 232

/* The fields of a direct_entry, and of a code_entrance. */
#define CODE 0
#define CONTEXT 8
#define COUNTER 16
#define REFUSALS 24
#define MASKS 32
#define NEEDS 8
#define NEEDS_STANDARD_FLOATS 2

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

.macro load_integers base
    mov rcx, [\base + 8 * 1]
    mov rdx, [\base + 8 * 2]
    mov rsi, [\base + 8 * 6]
    mov rdi, [\base + 8 * 7]
    mov r8, [\base + 8 * 8]
    mov r9, [\base + 8 * 9]
.endm

.macro load_vectors base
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

routine enter_routine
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
    mov [rcx], rbp
    mov rax, rdi
    mov rbx, rsi
    mov r14, rdx

    /* So that no stale reference of the caller is saved in a later frame of C. */
    xor r12d, r12d
    xor r13d, r13d
    xor r15d, r15d

    cmp byte ptr [rbx + HAS_VECTORS], 0
    jne .Lload_vectors
.Lloaded_vectors:
    cmp qword ptr [rbx + STACK], 0
    jne .Lwith_stack
    load_integers rbx
    call rax
    mov [rbx + 8 * 0], rax
    vmovups [rbx + VECTORS], xmm0
    xor eax, eax
.Lleave:
    mov rbx, [rbp - 8]
    mov r12, [rbp - 16]
    mov r13, [rbp - 24]
    mov r14, [rbp - 32]
    mov r15, [rbp - 40]
    leave
    .cfi_remember_state
    .cfi_def_cfa rsp, 8
    .irp saved, rbp, rbx, r12, r13, r14, r15
    .cfi_restore \saved
    .endr
    ret
    .cfi_restore_state

.Lload_vectors:
    load_vectors rbx
    jmp .Lloaded_vectors

.Lwith_stack:
    mov rsi, [rbx + STACK]
    mov rcx, [rbx + ARGUMENTS_SIZE]
    lea r12, [rsi + rcx]
    mov r13, [rbx + RESULTS_SIZE]
    sub rsp, r13
    sub rsp, rcx
    copy rsp, rsi, rcx
    load_integers rbx
    call rax
    mov [rbx + 8 * 0], rax
    mov [rbx + 8 * 2], rdx
    vmovups [rbx + VECTORS], xmm0
    vmovups [rbx + VECTORS + 16], xmm1
    copy r12, rsp, r13
    xor eax, eax
    jmp .Lleave
end enter_routine

routine target_abandon
    mov rbp, rdi
    mov rax, rsi
    jmp .Lleave
end target_abandon

routine trap_routine
    .cfi_undefined rip
    mov rdi, rsp
    and rsp, -16
    call runtime_trap_hook@PLT
end trap_routine

/* Stands between a call and its function, and goes on wherever the hook says. */
.macro detour name, hook
routine \name
    sub rsp, REGISTERS_AREA
    .cfi_adjust_cfa_offset REGISTERS_AREA
    save_arguments rsp
    lea rdi, [rsp + REGISTERS_AREA]
    mov rsi, r11
    call \hook@PLT
    load_integers rsp
    load_vectors rsp
    add rsp, REGISTERS_AREA
    .cfi_adjust_cfa_offset -REGISTERS_AREA
    jmp rax
end \name
.endm

detour compile_routine, runtime_compile_hook
detour tick_routine, runtime_tick_hook

routine target_land
    mov rsp, rdi
    jmp rsi
end target_land

routine resume_routine
    sub rsp, 56
    .cfi_adjust_cfa_offset 56
    vmovups [rsp], xmm0
    vmovups [rsp + 16], xmm1
    mov [rsp + 32], rax
    mov [rsp + 40], rdx
    lea rdi, [rsp + 64]
    call runtime_resume_hook@PLT
    vmovups xmm0, [rsp]
    vmovups xmm1, [rsp + 16]
    mov rax, [rsp + 32]
    mov rdx, [rsp + 40]
    add rsp, 56
    .cfi_adjust_cfa_offset -56
    ret
end resume_routine

/* Undoes what the next routine does first. It changes r10, and the register that it is given. */
.macro uncount_call whole, half
    pop \whole
    .cfi_adjust_cfa_offset -8
    pop r10
    .cfi_adjust_cfa_offset -8
    mov fs:[r10], \half
    pop r14
    .cfi_adjust_cfa_offset -8
    .cfi_restore r14
.endm

/* The call is counted before the code is looked up, so that the code cannot be freed under it. */
routine c_entry_routine
    mov r10, [r11 + COUNTER]
    mov eax, fs:[r10]
    test eax, eax
    jz .Lthrough_a_run
    push r14
    .cfi_adjust_cfa_offset 8
    .cfi_offset r14, -16
    push r10
    .cfi_adjust_cfa_offset 8
    push rax
    .cfi_adjust_cfa_offset 8
    inc eax
    mov fs:[r10], eax
    mov r10, [r11 + CODE]
    mov r10, [r10]
    test r10, r10
    jz .Lrefused
    mov eax, [r10 + NEEDS]
    or eax, [r11 + REFUSALS]
    jnz .Lhas_needs
.Ldirect:
    mov r14, [r11 + CONTEXT]
    and rdi, [r11 + MASKS + 8 * 0]
    and rsi, [r11 + MASKS + 8 * 1]
    and rdx, [r11 + MASKS + 8 * 2]
    and rcx, [r11 + MASKS + 8 * 3]
    and r8, [r11 + MASKS + 8 * 4]
    and r9, [r11 + MASKS + 8 * 5]
    call [r10]
    .cfi_remember_state
    uncount_call rcx, ecx
    ret
    .cfi_restore_state

.Lhas_needs:
    cmp eax, NEEDS_STANDARD_FLOATS
    jne .Lrefused
    stmxcsr [rsp + 4]
    mov eax, [rsp + 4]
    and eax, MXCSR_CONTROL
    cmp eax, STANDARD_MXCSR
    je .Ldirect
.Lrefused:
    uncount_call rax, eax
.Lthrough_a_run:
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
end c_entry_routine

    .section .note.GNU-stack, "", @progbits
