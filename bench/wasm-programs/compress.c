/* usage: PROGRAM LEVEL <FILE. Compresses the input, restores it, and prints the packed size and
 * checksum. */
#include "common.h"

#if defined WITH_ZLIB
#include "zlib.h"
static size_t pack(char *out, size_t room, char *in, size_t size, int level)
{
    uLongf used = room;
    return compress2((Bytef *)out, &used, (Bytef *)in, size, level) == Z_OK ? used : 0;
}
static size_t unpack(char *out, size_t room, char *in, size_t size)
{
    uLongf used = room;
    return uncompress((Bytef *)out, &used, (Bytef *)in, size) == Z_OK ? used : 0;
}
#elif defined WITH_BZIP2
#include "bzlib.h"
void bz_internal_error(int code)
{
    exit(1);
}
static size_t pack(char *out, size_t room, char *in, size_t size, int level)
{
    unsigned used = room;
    return BZ2_bzBuffToBuffCompress(out, &used, in, size, level, 0, 0) == BZ_OK ? used : 0;
}
static size_t unpack(char *out, size_t room, char *in, size_t size)
{
    unsigned used = room;
    return BZ2_bzBuffToBuffDecompress(out, &used, in, size, 0, 0) == BZ_OK ? used : 0;
}
#elif defined WITH_ZSTD
#include "zstd.h"
#define pack ZSTD_compress
#define unpack ZSTD_decompress
#endif

int main(int argc, char **argv)
{
    require(argc == 2, "a level is given");
    size_t size;
    char *input = read_input(&size), *packed = malloc(2 * size + 1024), *restored = malloc(size);
    size_t packed_size = pack(packed, 2 * size + 1024, input, size, atoi(argv[1]));
    require(unpack(restored, size, packed, packed_size) == size && !memcmp(input, restored, size),
            "round trip");
    printf("%zu -> %zu bytes, checksum %08x\n", size, packed_size,
           checksum(1, packed, packed_size));
}
