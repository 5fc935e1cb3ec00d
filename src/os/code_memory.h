/* Memory for machine code: one file that is mapped twice, so that no page is both writable and
 * executable. A call that fails leaves the reason in errno. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct code_views {
    uint8_t *executable; /* within a reservation of the caller's */
    uint8_t *writable;
    size_t size;
    size_t dumped; /* how much of the executable view a core dump holds */
    int copy;      /* the child's file, during a fork */
} code_views;

/* Maps `size` bytes, or as many as this process's files may have, at `executable`. Returns NULL, or
 * what it could not do. The caller releases the reservation, and `writable` unless that is NULL. */
const char *os_map_code(code_views *views, uint8_t *executable, size_t size);

/* Has a core dump hold at least the first `used` bytes. */
void os_note_code_used(code_views *views, size_t used);

/* perf consults a map file only for anonymous memory. This shows it such a mapping, and moves the
 * code back over that by mremap, of which it hears nothing. No code may be running. */
bool os_pose_as_anonymous(code_views *views);

/* A shared mapping stays shared across `fork`, so the child is given a copy made beforehand. The
 * second call returns false in a child that has none, and so must not write. */
void os_copy_code_before_fork(code_views *views, size_t used);
bool os_take_code_after_fork(code_views *views, bool is_child);
