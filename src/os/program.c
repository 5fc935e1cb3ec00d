#include "os/program.h"

#include <link.h>
#include <sys/auxv.h>

/* The linker's name for the ELF header. */
extern const uint8_t own_start[] __asm__("__ehdr_start") __attribute__((visibility("hidden")));

const char *os_program_path(void)
{
    return (const char *)getauxval(AT_EXECFN);
}

const uint8_t *os_own_start(void)
{
    return own_start;
}

const uint8_t *os_own_note(uint32_t index, size_t *size)
{
    const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)own_start;
    const ElfW(Phdr) *segments = (const ElfW(Phdr) *)(own_start + header->e_phoff);
    for (uint32_t i = 0; i < header->e_phnum; i++) {
        if (segments[i].p_type == PT_NOTE && index-- == 0) {
            *size = segments[i].p_filesz;
            return own_start + segments[i].p_offset;
        }
    }
    return NULL;
}

/* musl takes this name for itself, and on glibc the search goes on into the rest. */
const char *os_c_library_name(void)
{
    return "libm.so.6";
}
