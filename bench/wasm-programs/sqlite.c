/* Runs the SQL on standard input against a database in memory and prints the rows. */
#include "common.h"
#include "sqlite3.h"

/* No files are opened, so the operating-system layer needs only a (fixed) source of randomness. */
static int no_randomness(sqlite3_vfs *vfs, int size, char *out)
{
    memset(out, 0, size);
    return size;
}
int sqlite3_os_init(void)
{
    static sqlite3_vfs vfs = {
        .iVersion = 1, .mxPathname = 64, .zName = "none", .xRandomness = no_randomness};
    return sqlite3_vfs_register(&vfs, 1);
}
int sqlite3_os_end(void)
{
    return SQLITE_OK;
}

static int print_row(void *unused, int count, char **values, char **names)
{
    for (int i = 0; i < count; i++)
        printf("%s%c", values[i] ? values[i] : "NULL", i + 1 < count ? '|' : '\n');
    return 0;
}

int main(void)
{
    size_t size;
    sqlite3 *database;
    require(sqlite3_open(":memory:", &database) == SQLITE_OK, "open");
    if (sqlite3_exec(database, read_input(&size), print_row, NULL, NULL))
        require(0, sqlite3_errmsg(database));
}
