/* As much of ucontext.h as tests/coroutine.h uses, for x86-64. musl only declares it. */
#define STACK 16
#define STACK_SIZE 32
#define SAVED(place) 40 + 8 * place(%rdi)

    .text
    .irp name, getcontext, setcontext, makecontext
    .globl \name
    .type \name, @function
    .endr

getcontext:
    mov (%rsp), %rax
    mov %rax, SAVED(0)
    lea 8(%rsp), %rax
    mov %rax, SAVED(1)
    mov %rbx, SAVED(2)
    mov %rbp, SAVED(3)
    mov %r12, SAVED(4)
    mov %r13, SAVED(5)
    mov %r14, SAVED(6)
    mov %r15, SAVED(7)
    stmxcsr SAVED(8)
    xor %eax, %eax
    ret

setcontext:
    mov SAVED(1), %rsp
    mov SAVED(2), %rbx
    mov SAVED(3), %rbp
    mov SAVED(4), %r12
    mov SAVED(5), %r13
    mov SAVED(6), %r14
    mov SAVED(7), %r15
    ldmxcsr SAVED(8)
    xor %eax, %eax
    jmp *SAVED(0)

/* For a function that takes nothing and never returns. */
makecontext:
    mov STACK(%rdi), %rax
    add STACK_SIZE(%rdi), %rax
    and $-16, %rax
    sub $8, %rax
    movq $0, (%rax)
    mov %rsi, SAVED(0)
    mov %rax, SAVED(1)
    ret

    .section .note.GNU-stack, "", %progbits
