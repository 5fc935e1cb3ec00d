/* usage: banner FONT.ttf TEXT OUT.png
 *
 * Sets a line of text with Sean Barrett's stb libraries, shows it on the terminal, and saves it as
 * a PNG file. `make demo` builds this for WASI and runs it on weft. */

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_TRUETYPE_IMPLEMENTATION
#include <stb_image_write.h>
#include <stb_truetype.h>

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { LARGEST_FONT = 1 << 22, COLUMNS = 78, ROWS = 16, MAGNIFICATION = 16 };

typedef struct picture {
    int width;
    int height;
    uint8_t *pixels;
} picture;

static _Noreturn void fail(const char *subject)
{
    perror(subject);
    exit(1);
}

static stbtt_fontinfo load_font(const char *path)
{
    static uint8_t bytes[LARGEST_FONT];
    stbtt_fontinfo font;
    FILE *file = fopen(path, "rb");
    if (!file || !fread(bytes, 1, sizeof bytes, file) || !stbtt_InitFont(&font, bytes, 0))
        fail(path);
    fclose(file);
    return font;
}

/* Letters that do not fit are left out. */
static picture set_text(const stbtt_fontinfo *font, const char *text, int width, int height,
                        float stretch)
{
    picture page = {width, height, calloc((size_t)width, (size_t)height)};
    if (!page.pixels)
        fail("calloc");
    float tall = stbtt_ScaleForPixelHeight(font, (float)height), wide = tall * stretch;
    for (int pen = 1; *text; text++) {
        int advance, left, top, right, bottom;
        stbtt_GetCodepointHMetrics(font, *text, &advance, NULL);
        stbtt_GetCodepointBitmapBox(font, *text, wide, tall, &left, &top, &right, &bottom);
        int x = pen + left, y = height * 3 / 4 + top;
        if (x >= 0 && y >= 0 && pen + right <= width && y + bottom - top <= height)
            stbtt_MakeCodepointBitmap(font, page.pixels + y * width + x, right - left, bottom - top,
                                      width, wide, tall, *text);
        pen += (int)((float)advance * wide);
    }
    return page;
}

static void show(picture page)
{
    static const char shades[] = " .:-+*#@";
    for (int y = 0; y < page.height; y++) {
        for (int x = 0; x < page.width; x++)
            putchar(shades[page.pixels[y * page.width + x] / 32]);
        putchar('\n');
    }
}

int main(int count, char **words)
{
    if (count != 4) {
        fputs("usage: banner FONT.ttf TEXT OUT.png\n", stderr);
        return 2;
    }
    stbtt_fontinfo font = load_font(words[1]);

    /* A terminal's cells are twice as tall as they are wide. */
    show(set_text(&font, words[2], COLUMNS, ROWS, 2));

    picture page = set_text(&font, words[2], COLUMNS * MAGNIFICATION / 2, ROWS * MAGNIFICATION, 1);
    if (!stbi_write_png(words[3], page.width, page.height, 1, page.pixels, page.width))
        fail(words[3]);
    printf("wrote %s, %d by %d pixels\n", words[3], page.width, page.height);
    return 0;
}
