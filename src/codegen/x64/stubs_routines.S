/* The routines that codegen/border.h declares. A stub leaves its argument in r11. */
#include "codegen/x64/routine.inc"

    .text

#define REGISTERS_AREA (C_RESULT + 8) /* the passing_registers, and a word that aligns the stack */
#define C_CALL_AREA (C_STACK - 8)
#define RIP 16
#define RSP_PLUS(offset) REGISTER_PLUS(7, offset)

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
    vmovups xmm\n, [\base + VECTORS + 16 * \n]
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

/* Both entries have this frame, with the callee's saved registers below rbp. Those are overwritten, so
 * that no stale reference of the caller is saved in a later frame of C. */
.macro open_entry
    .cfi_personality RELATIVE, runtime_entry_personality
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
    push rax /* aligns the stack */
    .cfi_offset rbx, -24
    .cfi_offset r12, -32
    .cfi_offset r13, -40
    .cfi_offset r14, -48
    .cfi_offset r15, -56
    mov r14, rdx
    xor r15d, r15d
.endm

.macro close_entry last:vararg
    mov rbx, [rbp - 8]
    mov r12, [rbp - 16]
    mov r13, [rbp - 24]
    mov r14, [rbp - 32]
    mov r15, [rbp - 40]
    .cfi_remember_state
    leave
    .cfi_def_cfa rsp, 8
    .irp saved, rbp, rbx, r12, r13, r14, r15
    .cfi_restore \saved
    .endr
    \last
    .cfi_restore_state
.endm

/* The result is stored whole, so that the caller may read it at any width without waiting. */
routine target_call_with_loader
    open_entry
    mov [r9], rbp
    mov r13, r9
    mov rax, rsi
    mov r10, rcx
    mov rbx, r8
    mov r12d, [rdi + RESULT_TYPE]
    call [rdi + LOADER]
    lea ecx, [r12 - F32]
    cmp ecx, V128 - F32
    jbe .Lvector_result
    test r12d, r12d
    jz .Lno_result
    vmovq xmm0, rax
.Lstore_result:
    vmovups [rbx], xmm0
.Lno_result:
    mov rdi, r13
    close_entry jmp runtime_return_hook@PLT

.Lvector_result:
    je .Lstore_result
    vmovq xmm0, xmm0
    cmp r12d, F64
    je .Lstore_result
    vinsertps xmm0, xmm0, xmm0, 0x0e /* zeros above the first lane */
    jmp .Lstore_result
end target_call_with_loader

routine c_call_loader
    load_integers r10
    load_vectors r10
    jmp rax
end c_call_loader

routine enter_routine
    open_entry
    mov [rcx], rbp
    mov rax, rdi
    mov rbx, rsi
    mov rsi, [rbx + STACK]
    mov rcx, [rbx + ARGUMENTS_SIZE]
    lea r12, [rsi + rcx]
    mov r13, [rbx + RESULTS_SIZE]
    sub rsp, r13
    sub rsp, rcx
    copy rsp, rsi, rcx
    load_integers rbx
    load_vectors rbx
    call rax

    mov [rbx + 8 * 0], rax
    mov [rbx + 8 * 2], rdx
    vmovups [rbx + VECTORS], xmm0
    vmovups [rbx + VECTORS + 16], xmm1
    copy r12, rsp, r13
    xor eax, eax
.Lleave:
    close_entry ret
end enter_routine

routine target_abandon
    .cfi_undefined rip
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

/* Stands between a call and its function, and goes on wherever the hook says. An unwinder expects
 * the frame to end above the function's arguments, whose size the hook stores. */
#define POPPED (REGISTERS_AREA - 8)

.macro detour name, hook
routine \name
    .cfi_personality RELATIVE, runtime_detour_personality
    .cfi_undefined rip
    sub rsp, REGISTERS_AREA
    save_arguments rsp
    mov qword ptr [rsp + POPPED], 0
    lea rdi, [rsp + REGISTERS_AREA]
    mov rsi, r11
    .cfi_escape CFA_BY_EXPRESSION, 8, RSP_PLUS(POPPED), LOAD, RSP_PLUS(REGISTERS_AREA + 8), PLUS
    .cfi_escape SAVED_AT_EXPRESSION, RIP, 3, RSP_PLUS(REGISTERS_AREA)
    call \hook@PLT
    load_integers rsp
    load_vectors rsp
    add rsp, REGISTERS_AREA
    .cfi_undefined rip
    jmp rax
end \name
.endm

detour compile_routine, runtime_compile_hook
detour tick_routine, runtime_tick_hook

routine target_land
    .cfi_undefined rip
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

/* The call is announced before the code is looked up, so that the code cannot be freed under it. */
routine direct_entry_routine
    mov r10, [rip + this_thread@gottpoff]
    cmp dword ptr fs:[r10 + DIRECT_CALL], ALLOWED
    jne c_entry_routine
    mov dword ptr fs:[r10 + DIRECT_CALL], IN_PROGRESS
    mov rax, [r11 + CODE]
    mov rax, [rax]
    test rax, rax
    jz .Lrefused
    cmp dword ptr [rax + NEEDS], 0
    jne .Lhas_needs
.Ldirect:
    push r14
    .cfi_adjust_cfa_offset 8
    .cfi_offset r14, -16
    mov r14, [r11 + CONTEXT]
    call [rax]
    pop r14
    .cfi_adjust_cfa_offset -8
    .cfi_restore r14
    mov r10, [rip + this_thread@gottpoff]
    mov dword ptr fs:[r10 + DIRECT_CALL], ALLOWED
    ret

.Lhas_needs:
    cmp dword ptr [rax + NEEDS], NEEDS_STANDARD_FLOATS
    jne .Lrefused
    cmp byte ptr fs:[r10 + MODE], 0
    jne .Ldirect
    stmxcsr [rsp - 4]
    mov r10d, [rsp - 4]
    and r10d, MXCSR_CONTROL
    cmp r10d, STANDARD_MXCSR
    je .Ldirect
    mov r10, [rip + this_thread@gottpoff]
.Lrefused:
    mov dword ptr fs:[r10 + DIRECT_CALL], ALLOWED
    jmp c_entry_routine
end direct_entry_routine

routine c_entry_routine
    sub rsp, C_CALL_AREA
    .cfi_adjust_cfa_offset C_CALL_AREA
    save_arguments rsp
    mov rdi, r11
    mov rsi, rsp
    call runtime_c_entry_hook@PLT
    mov rax, [rsp + 8 * 0]
    mov rdx, [rsp + 8 * 2]
    vmovups xmm0, [rsp + VECTORS]
    vmovups xmm1, [rsp + VECTORS + 16]
    add rsp, C_CALL_AREA
    .cfi_adjust_cfa_offset -C_CALL_AREA
    ret
end c_entry_routine

    .section .note.GNU-stack, "", @progbits
