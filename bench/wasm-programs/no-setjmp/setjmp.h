/* WASI preview 1 has no setjmp. The interpreters jump only on an error, and the workloads raise
 * none. */
#pragma once
typedef int jmp_buf[1];
#define setjmp(buffer) 0
#define longjmp(buffer, value) __builtin_trap()
#define _setjmp setjmp
#define _longjmp longjmp
