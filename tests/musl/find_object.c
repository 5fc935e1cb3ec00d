/* How the unwinder of Debian's libgcc asks glibc for the rules of the code at an address. */
#include <link.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct found_object {
    uint64_t flags;
    uintptr_t start, end, link_map;
    uintptr_t rules_index;
} found_object;

static int search_object(struct dl_phdr_info *object, size_t size, void *data)
{
    (void)size;
    found_object *found = data;
    bool has_address = false;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &object->dlpi_phdr[i];
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        has_address |= segment->p_type == PT_LOAD && found->start - start < segment->p_memsz;
        if (segment->p_type == PT_GNU_EH_FRAME)
            found->rules_index = start;
    }
    return has_address;
}

int find_object(uintptr_t address, found_object *found) __asm__("_dl_find_object");

int find_object(uintptr_t address, found_object *found)
{
    *found = (found_object){.start = address};
    return dl_iterate_phdr(search_object, found) ? 0 : -1;
}
