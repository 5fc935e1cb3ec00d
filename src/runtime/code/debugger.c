/* gdb's JIT interface is a list of object files in memory, and a function in which it keeps a
 * breakpoint. Each piece of code gets a file of its own.
 * The list is always kept, so it is there for a debugger that attaches later, and in a core dump.
 */
#include "runtime/code/debugger.h"

#include "codegen/unwinding.h"
#include "os/object_file.h"

#include <pthread.h>
#include <stdlib.h>

/* ---- What gdb's manual prescribes ---- */

typedef struct jit_code_entry {
    struct jit_code_entry *next;
    struct jit_code_entry *previous;
    const void *file;
    uint64_t file_size;
} jit_code_entry;

typedef enum jit_action { JIT_NO_ACTION, JIT_REGISTER, JIT_UNREGISTER } jit_action;

typedef struct jit_descriptor {
    uint32_t version;
    uint32_t action;
    jit_code_entry *relevant;
    jit_code_entry *first;
} jit_descriptor;

/* Weak, because another compiler in the process defines them too. */
WEFT_API __attribute__((weak)) jit_descriptor __jit_debug_descriptor = {.version = 1};
WEFT_API __attribute__((weak, noinline)) void __jit_debug_register_code(void);

void __jit_debug_register_code(void)
{
    __asm__ volatile("" ::: "memory");
}

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;

static void tell_debugger(jit_action action, jit_code_entry *entry)
{
    __jit_debug_descriptor.action = action;
    __jit_debug_descriptor.relevant = entry;
    __jit_debug_register_code();
}

/* ---- The object file ---- */

struct debug_record {
    jit_code_entry entry;
    uint8_t file[];
};

static debug_record *record_new(const weft_function *declaration, const machine_code *made,
                                uintptr_t start)
{
    described_code code = {declaration->name, start, made->bytes.count,
                           write_function_unwinding(NULL, declaration, made, start)};
    size_t size = os_object_file_size(&code);
    debug_record *record = malloc(sizeof *record + size);
    if (!record)
        return NULL;
    record->entry = (jit_code_entry){.file = record->file, .file_size = size};
    write_function_unwinding(os_write_object_file(record->file, &code), declaration, made, start);
    return record;
}

/* ---- The list ---- */

debug_record *debugger_add(const weft_function *declaration, const machine_code *made,
                           uintptr_t start)
{
    debug_record *record = record_new(declaration, made, start);
    if (!record)
        return NULL;
    jit_code_entry *entry = &record->entry;
    pthread_mutex_lock(&list_lock);
    entry->next = __jit_debug_descriptor.first;
    if (entry->next)
        entry->next->previous = entry;
    __jit_debug_descriptor.first = entry;
    tell_debugger(JIT_REGISTER, entry);
    pthread_mutex_unlock(&list_lock);
    return record;
}

void debugger_remove(debug_record *record)
{
    if (!record)
        return;
    jit_code_entry *entry = &record->entry;
    pthread_mutex_lock(&list_lock);
    *(entry->previous ? &entry->previous->next : &__jit_debug_descriptor.first) = entry->next;
    if (entry->next)
        entry->next->previous = entry->previous;
    tell_debugger(JIT_UNREGISTER, entry);
    pthread_mutex_unlock(&list_lock);
    free(record);
}
