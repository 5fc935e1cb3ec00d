#include "os/object_file.h"

#include <elf.h>
#include <string.h>

#ifdef __x86_64__
enum { MACHINE = EM_X86_64 };
#else
enum { MACHINE = EM_AARCH64 };
#endif

enum { SECTION_TEXT = 1, SECTION_FRAMES, SECTION_SYMBOLS, SECTION_STRINGS, SECTION_COUNT };

typedef struct section_names {
    char none[1];
    char text[sizeof ".text"];
    char frames[sizeof ".eh_frame"];
    char symbols[sizeof ".symtab"];
    char strings[sizeof ".strtab"];
} section_names;

/* Behind it come the rules, the section_names and the symbol's name. */
typedef struct object_file {
    Elf64_Ehdr header;
    Elf64_Shdr sections[SECTION_COUNT];
    Elf64_Sym symbols[2];
} object_file;

static Elf64_Ehdr file_header(void)
{
    return (Elf64_Ehdr){
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        .e_type = ET_REL,
        .e_machine = MACHINE,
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

size_t os_object_file_size(const described_code *code)
{
    return sizeof(object_file) + code->rules_size + sizeof(section_names) + strlen(code->name) + 1;
}

uint8_t *os_write_object_file(uint8_t *bytes, const described_code *code)
{
    static const section_names names = {"", ".text", ".eh_frame", ".symtab", ".strtab"};
    size_t name_size = strlen(code->name) + 1;
    describe_file((object_file *)bytes, code->start, code->size, code->rules_size,
                  sizeof names + name_size);
    uint8_t *rules = bytes + sizeof(object_file);
    memcpy(rules + code->rules_size, &names, sizeof names);
    memcpy(rules + code->rules_size + sizeof names, code->name, name_size);
    return rules;
}
