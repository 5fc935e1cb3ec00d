/* gdb's JIT interface is a list of object files in memory, and a function in which it keeps a
 * breakpoint. Each piece of code gets the least ELF file that serves: a symbol and unwinding rules.
 * The list is always kept, so it is there for a debugger that attaches later, and in a core dump.
 */
#include "runtime/code/debugger.h"

#include "codegen/unwinding.h"

#include <elf.h>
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

enum { SECTION_TEXT = 1, SECTION_FRAMES, SECTION_SYMBOLS, SECTION_STRINGS, SECTION_COUNT };

typedef struct section_names {
    char none[1];
    char text[sizeof ".text"];
    char frames[sizeof ".eh_frame"];
    char symbols[sizeof ".symtab"];
    char strings[sizeof ".strtab"];
} section_names;

typedef struct object_file {
    Elf64_Ehdr header;
    Elf64_Shdr sections[SECTION_COUNT];
    Elf64_Sym symbols[2];
} object_file;

struct debug_record {
    jit_code_entry entry;
    object_file file;
    uint8_t tail[]; /* of the file: the unwinding rules, the section_names and the symbol's name */
};

static Elf64_Ehdr file_header(void)
{
    return (Elf64_Ehdr){
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        .e_type = ET_REL,
        .e_machine = target_elf_machine,
        .e_version = EV_CURRENT,
        .e_shoff = offsetof(object_file, sections),
        .e_ehsize = sizeof(Elf64_Ehdr),
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = SECTION_COUNT,
        .e_shstrndx = SECTION_STRINGS,
    };
}

static void describe_file(object_file *file, uintptr_t start, size_t code_size, size_t rules_size,
                          size_t strings_size)
{
    *file = (object_file){.header = file_header()};
    file->sections[SECTION_TEXT] = (Elf64_Shdr){.sh_name = offsetof(section_names, text),
                                                .sh_type = SHT_NOBITS,
                                                .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
                                                .sh_addr = start,
                                                .sh_size = code_size};
    file->sections[SECTION_FRAMES] = (Elf64_Shdr){.sh_name = offsetof(section_names, frames),
                                                  .sh_type = SHT_PROGBITS,
                                                  .sh_offset = sizeof *file,
                                                  .sh_size = rules_size};
    file->sections[SECTION_SYMBOLS] = (Elf64_Shdr){.sh_name = offsetof(section_names, symbols),
                                                   .sh_type = SHT_SYMTAB,
                                                   .sh_offset = offsetof(object_file, symbols),
                                                   .sh_size = sizeof file->symbols,
                                                   .sh_link = SECTION_STRINGS,
                                                   .sh_info = 1, /* the first global symbol */
                                                   .sh_entsize = sizeof(Elf64_Sym)};
    file->sections[SECTION_STRINGS] = (Elf64_Shdr){.sh_name = offsetof(section_names, strings),
                                                   .sh_type = SHT_STRTAB,
                                                   .sh_offset = sizeof *file + rules_size,
                                                   .sh_size = strings_size};
    file->symbols[1] = (Elf64_Sym){.st_name = sizeof(section_names),
                                   .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
                                   .st_shndx = SECTION_TEXT,
                                   .st_size = code_size};
}

static debug_record *record_new(const weft_function *declaration, const machine_code *made,
                                uintptr_t start)
{
    static const section_names names = {"", ".text", ".eh_frame", ".symtab", ".strtab"};
    size_t rules_size = write_function_unwinding(NULL, declaration, made, start);
    size_t name_size = strlen(declaration->name) + 1;
    size_t strings_size = sizeof names + name_size;
    debug_record *record = malloc(sizeof *record + rules_size + strings_size);
    if (!record)
        return NULL;

    record->entry = (jit_code_entry){.file = &record->file,
                                     .file_size = sizeof record->file + rules_size + strings_size};
    describe_file(&record->file, start, made->bytes.count, rules_size, strings_size);
    write_function_unwinding(record->tail, declaration, made, start);
    memcpy(record->tail + rules_size, &names, sizeof names);
    memcpy(record->tail + rules_size + sizeof names, declaration->name, name_size);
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
