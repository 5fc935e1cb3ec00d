/* Hashes a password on four threads, with PASSES passes over 64 MiB. */
#include "argon2.h"
#include <stdio.h>
int main(void)
{
    char e[128];
    int r =
        argon2id_hash_encoded(PASSES, 1 << 16, 4, "password", 8, "somesalt", 8, 32, e, sizeof e);
    puts(r ? argon2_error_message(r) : e);
    return r != 0;
}
