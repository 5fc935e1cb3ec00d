/* The routines that codegen/border.h declares. A stub leaves its argument in x17.
 *
 * Compiled code has the thread_words in x27 and never saves that register. A fiber may come back
 * from C on another thread, so every way back from C finds them anew. */
#include "codegen/arm64/routine.inc"

    .text

/* `op` is stp or ldp. */
.macro move_arguments op, base
    \op x0, x1, [\base, #0]
    \op x2, x3, [\base, #16]
    \op x4, x5, [\base, #32]
    \op x6, x7, [\base, #48]
    \op q0, q1, [\base, #VECTORS]
    \op q2, q3, [\base, #VECTORS + 32]
    \op q4, q5, [\base, #VECTORS + 64]
    \op q6, q7, [\base, #VECTORS + 96]
.endm

/* Copies `size` bytes, a multiple of 16, and leaves `size` negative. */
.macro copy to, from, size
    b 2f
1:  ldr q31, [\from, \size]
    str q31, [\to, \size]
2:  subs \size, \size, #16
    b.hs 1b
.endm

/* A frame of `size` bytes, which has x29 and the return address at its top. */
.macro open_frame size
    sub sp, sp, #\size
    .cfi_def_cfa_offset \size
    stp x29, x30, [sp, #\size - 16]
    .cfi_offset x29, -16
    .cfi_offset x30, -8
.endm

.macro close_frame size, last:vararg
    ldp x29, x30, [sp, #\size - 16]
    add sp, sp, #\size
    .cfi_remember_state
    .cfi_def_cfa sp, 0
    .cfi_restore x29
    .cfi_restore x30
    \last
    .cfi_restore_state
.endm

.macro save_pair first, second, offset, size
    stp \first, \second, [sp, #\offset]
    .cfi_offset \first, \offset - \size
    .cfi_offset \second, \offset + 8 - \size
.endm

/* What C keeps across a call and compiled code does not, at the bottom of a frame. */
#define UNKEPT_SIZE 80

.macro save_unkept size
    save_pair d8, d9, 0, \size
    save_pair d10, d11, 16, \size
    save_pair d12, d13, 32, \size
    save_pair d14, d15, 48, \size
    save_pair x27, x28, 64, \size
.endm

.macro restore_unkept
    ldp d8, d9, [sp, #0]
    ldp d10, d11, [sp, #16]
    ldp d12, d13, [sp, #32]
    ldp d14, d15, [sp, #48]
    ldp x27, x28, [sp, #64]
.endm

/* ---- From C ---- */

/* Both entries have this frame, and x29 points to its top pair. The saved registers are cleared, so
 * that no stale reference of the caller is saved in a later frame of C. */
#define ENTRY_SIZE (UNKEPT_SIZE + 80)

.macro open_entry entry_frame
    .cfi_personality RELATIVE, runtime_entry_personality
    open_frame ENTRY_SIZE
    save_unkept ENTRY_SIZE
    save_pair x19, x20, 80, ENTRY_SIZE
    save_pair x21, x22, 96, ENTRY_SIZE
    save_pair x23, x24, 112, ENTRY_SIZE
    save_pair x25, x26, 128, ENTRY_SIZE
    add x29, sp, #ENTRY_SIZE - 16
    .cfi_def_cfa x29, 16
    str x29, [\entry_frame]
    find_thread x27
    mov x28, x2
    .irp saved, x22, x23, x24, x25, x26
    mov \saved, xzr
    .endr
.endm

.macro close_entry last:vararg
    sub sp, x29, #ENTRY_SIZE - 16
    .cfi_remember_state
    .cfi_def_cfa sp, ENTRY_SIZE
    restore_unkept
    ldp x19, x20, [sp, #80]
    ldp x21, x22, [sp, #96]
    ldp x23, x24, [sp, #112]
    ldp x25, x26, [sp, #128]
    close_frame ENTRY_SIZE, \last
    .cfi_restore_state
.endm

/* A loader has the arguments in x10, and the callee in x9. */
routine target_call_with_loader
    open_entry x5
    mov x19, x4
    ldr w20, [x0, #RESULT_TYPE]
    mov x21, x5
    mov x9, x1
    mov x10, x3
    ldr x16, [x0, #LOADER]
    blr x16
    cbz w20, .Lstored
    sub w16, w20, #F32
    cmp w16, #V128 - F32
    b.ls .Lvector_result
.Lword_result:
    stp x0, xzr, [x19]
.Lstored:
    mov x0, x21
    close_entry b runtime_return_hook

.Lvector_result:
    fmov w0, s0
    cbz w16, .Lword_result
    fmov x0, d0
    b.ne .Lword_result
    str q0, [x19]
    b .Lstored
end target_call_with_loader

routine c_call_loader
    move_arguments ldp, x10
    br x9
end c_call_loader

routine enter_routine
    open_entry x3
    mov x9, x0
    mov x19, x1
    ldr x10, [x19, #STACK]
    ldr x11, [x19, #ARGUMENTS_SIZE]
    ldr x21, [x19, #RESULTS_SIZE]
    add x20, x10, x11
    sub sp, sp, x21
    sub sp, sp, x11
    copy sp, x10, x11
    move_arguments ldp, x19
    blr x9

    stp x0, x1, [x19]
    stp q0, q1, [x19, #VECTORS]
    stp q2, q3, [x19, #VECTORS + 32]
    copy x20, sp, x21
    mov x0, xzr
.Lleave:
    close_entry ret
end enter_routine

routine target_abandon
    .cfi_undefined x30
    mov x29, x0
    mov x0, x1
    b .Lleave
end target_abandon

/* The call is announced before the code is looked up, so that the code cannot be freed under it. The
 * CPU may reorder that store and that load, but whoever frees code fences all threads first. The
 * store that ends the announcement releases, so it follows every read of the code's literals. */
#define DIRECT_SIZE (UNKEPT_SIZE + 16)

routine direct_entry_routine
    find_thread x10
    ldr w9, [x10, #DIRECT_CALL]
    cmp w9, #ALLOWED
    b.ne c_entry_routine
    mov w11, #IN_PROGRESS
    str w11, [x10, #DIRECT_CALL]
    ldr x11, [x17, #CODE]
    ldar x11, [x11]
    cbz x11, .Lrefused
    ldr w12, [x11, #NEEDS]
    cbz w12, .Ldirect
    mrs x13, fpcr
    cmp w12, #NEEDS_STANDARD_FLOATS
    ccmp w13, #0, #0, eq
    b.eq .Ldirect
.Lrefused:
    str w9, [x10, #DIRECT_CALL]
    b c_entry_routine

.Ldirect:
    open_frame DIRECT_SIZE
    save_unkept DIRECT_SIZE
    mov x27, x10
    ldr x28, [x17, #CONTEXT]
    ldr x16, [x11]
    blr x16
    mov w9, #ALLOWED
    add x10, x27, #DIRECT_CALL
    stlr w9, [x10]
    restore_unkept
    close_frame DIRECT_SIZE, ret
end direct_entry_routine

routine c_entry_routine
    open_frame C_STACK
    move_arguments stp, sp
    mov x0, x17
    mov x1, sp
    bl runtime_c_entry_hook
    ldp x0, x1, [sp]
    ldp q0, q1, [sp, #VECTORS]
    ldp q2, q3, [sp, #VECTORS + 32]
    close_frame C_STACK, ret
end c_entry_routine

/* ---- From compiled code ---- */

/* The site's address goes below the frame. Where there is no frame, x17 has the function's own
 * return address, and goes between them. */
routine trap_routine
    .cfi_undefined x30
    stp x30, x30, [sp, #-16]!
    add x0, sp, #8
    cbz x17, 1f
    str x17, [x0], #-8
1:  bl runtime_trap_hook
end trap_routine

routine trap_in_frame_routine
    .cfi_undefined x30
    mov x17, xzr
    b trap_routine
end trap_in_frame_routine

/* Stands between a call and its function, and goes on wherever the hook says. An unwinder expects
 * the frame to end above the function's arguments, whose size the hook stores. */
#define POPPED C_RESULT
#define DETOUR_SIZE (POPPED + 16)
#define SP_PLUS(offset) REGISTER_PLUS(31, offset)

.macro detour name, hook
routine \name
    .cfi_personality RELATIVE, runtime_detour_personality
    .cfi_undefined x30
    sub sp, sp, #DETOUR_SIZE
    move_arguments stp, sp
    stp xzr, x30, [sp, #POPPED]
    add x0, sp, #POPPED + 8
    mov x1, x17
    .cfi_escape CFA_BY_EXPRESSION, 8, SP_PLUS(POPPED), LOAD, SP_PLUS(DETOUR_SIZE), PLUS
    .cfi_escape SAVED_AT_EXPRESSION, 30, 3, SP_PLUS(POPPED + 8)
    bl \hook
    find_thread x27
    mov x16, x0
    move_arguments ldp, sp
    ldr x30, [sp, #POPPED + 8]
    add sp, sp, #DETOUR_SIZE
    .cfi_undefined x30
    br x16
end \name
.endm

detour compile_routine, runtime_compile_hook
detour tick_routine, runtime_tick_hook

routine target_land
    .cfi_undefined x30
    find_thread x27
    mov sp, x0
    br x1
end target_land

/* Calls C at x9 for the frame at `base`, whose return address lies just below that. The callee may
 * let another fiber run, or catch a longjmp from an inner run; then the exit frame has changed. */
.macro call_c base:vararg
    add x16, \base
    str x16, [x27, #EXIT_FRAME]
    blr x9
    find_thread x27
    add x16, \base
    ldr x17, [x27, #EXIT_FRAME]
    cmp x16, x17
    b.eq 1f
    bl resume_routine
1:
.endm

routine call_c_routine
    open_frame 16
    call_c sp, #16
    close_frame 16, ret
end call_c_routine

routine call_c_with_stack_routine
    open_frame 16
    mov x29, sp
    .cfi_def_cfa_register x29
    add x11, sp, #16
    sub sp, sp, x10
    copy sp, x11, x10
    call_c x29, #16
    mov sp, x29
    .cfi_def_cfa_register sp
    close_frame 16, ret
end call_c_with_stack_routine

/* Has the frame's base in x16, and keeps the results. */
routine resume_routine
    open_frame 96
    stp x0, x1, [sp]
    stp q0, q1, [sp, #16]
    stp q2, q3, [sp, #48]
    mov x0, x16
    bl runtime_resume_hook
    ldp x0, x1, [sp]
    ldp q0, q1, [sp, #16]
    ldp q2, q3, [sp, #48]
    close_frame 96, ret
end resume_routine

    .section .note.GNU-stack, "", %progbits
