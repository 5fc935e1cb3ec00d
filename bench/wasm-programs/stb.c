/* usage: stb ROUNDS. Paints a picture, takes it through JPEG, resizing, DXT and PNG, and prints a
 * checksum. */
#include "common.h"
#define STBI_NO_SIMD
#define STBI_NO_THREAD_LOCALS
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#define STB_DXT_IMPLEMENTATION
#include "stb_dxt.h"
#include "stb_image.h"
#include "stb_image_resize.h"
#include "stb_image_write.h"

enum { WIDTH = 1600, HEIGHT = 1200, SMALL_WIDTH = 640, SMALL_HEIGHT = 480 };
static unsigned char picture[HEIGHT][WIDTH][4], small[SMALL_HEIGHT * SMALL_WIDTH * 4],
    file[sizeof picture];
static int file_size;

static void append(void *unused, void *data, int size)
{
    memcpy(file + file_size, data, size);
    file_size += size;
}

static unsigned char *decode_file(void)
{
    int width, height, channels;
    unsigned char *pixels = stbi_load_from_memory(file, file_size, &width, &height, &channels, 4);
    require(pixels != NULL, "decoding");
    file_size = 0;
    return pixels;
}

int main(int argc, char **argv)
{
    require(argc == 2, "a number of rounds is given");
    uint32_t sum = 1;
    for (int round = atoi(argv[1]); round > 0; round--) {
        for (int y = 0; y < HEIGHT; y++)
            for (int x = 0; x < WIDTH; x++)
                for (int c = 0; c < 4; c++)
                    picture[y][x][c] = (x * x + y * y * round) / 2048 * (c + 1) + ((x ^ y) & 15);

        stbi_write_jpg_to_func(append, NULL, WIDTH, HEIGHT, 4, picture, 85);
        unsigned char *pixels = decode_file();
        stbir_resize_uint8(pixels, WIDTH, HEIGHT, 0, small, SMALL_WIDTH, SMALL_HEIGHT, 0, 4);
        free(pixels);

        for (size_t at = 0; at < sizeof small; at += 64) {
            unsigned char block[16];
            stb_compress_dxt_block(block, small + at, 1, STB_DXT_HIGHQUAL);
            sum = checksum(sum, block, sizeof block);
        }

        stbi_write_png_to_func(append, NULL, SMALL_WIDTH, SMALL_HEIGHT, 4, small, 0);
        sum = checksum(sum, file, file_size);
        pixels = decode_file();
        require(!memcmp(pixels, small, sizeof small), "PNG round trip");
        free(pixels);
    }
    printf("checksum %08x\n", sum);
}
