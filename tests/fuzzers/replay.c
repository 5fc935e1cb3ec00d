/* Stands in for libFuzzer in other builds: gives a target each file of the command line. */
#include "fuzzer.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

int main(int count, char **paths)
{
    for (int i = 1; i < count; i++) {
        FILE *file = fopen(paths[i], "rb");
        struct stat status = {0};
        require(file && fstat(fileno(file), &status) == 0, "the input can be read");
        uint8_t *bytes = malloc((size_t)status.st_size);
        size_t size = fread(bytes, 1, (size_t)status.st_size, file);
        fclose(file);
        fprintf(stderr, "trying %s\n", paths[i]);
        LLVMFuzzerTestOneInput(bytes, size);
        free(bytes);
    }
}
