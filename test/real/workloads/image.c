/* stb's codecs: a picture is drawn, scaled, and written and read back as JPEG and as PNG. */
#include "threads.h"

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image.h>
#include <stb/stb_image_resize.h>
#include <stb/stb_image_write.h>

enum {
    WIDTH = 1200,
    HEIGHT = 800,
    CHANNELS = 3,
    SIZE = WIDTH * HEIGHT * CHANNELS
};

typedef struct file {
    unsigned char *bytes;
    int size;
} file;

static void append(void *context, void *bytes, int size)
{
    file *written = context;
    require(written->size + size <= 2 * SIZE, "the file is too long");
    memcpy(written->bytes + written->size, bytes, size);
    written->size += size;
}

static void draw(unsigned char *pixels, long round)
{
    unsigned noise = round;
    for (int i = 0; i < SIZE; i++) {
        int x = i / CHANNELS % WIDTH, y = i / CHANNELS / WIDTH;
        noise = noise * 1103515245 + 12345;
        pixels[i] =
            (x * x + y * y) / (900 + 300 * (i % CHANNELS)) + (x / 50 ^ y / 40) + (noise >> 30);
    }
}

static long read_back(file *written)
{
    int width, height, channels;
    unsigned char *pixels =
        stbi_load_from_memory(written->bytes, written->size, &width, &height, &channels, CHANNELS);
    require(pixels != NULL, "the picture cannot be read");
    long sum = written->size + pixels[width * height];
    free(pixels);
    written->size = 0;
    return sum;
}

static long work(long rounds)
{
    unsigned char *pixels = malloc(SIZE), *smaller = malloc(SIZE / 4);
    file written = {malloc(2L * SIZE), 0};
    require(pixels && smaller && written.bytes, "no memory");
    long sum = 0;
    for (long round = 0; round < rounds; round++) {
        draw(pixels, round);
        stbi_write_jpg_to_func(append, &written, WIDTH, HEIGHT, CHANNELS, pixels, 90);
        sum += read_back(&written);
        stbir_resize_uint8(pixels, WIDTH, HEIGHT, 0, smaller, WIDTH / 2, HEIGHT / 2, 0, CHANNELS);
        stbi_write_png_to_func(append, &written, WIDTH / 2, HEIGHT / 2, CHANNELS, smaller, 0);
        sum += read_back(&written);
    }
    free(pixels);
    free(smaller);
    free(written.bytes);
    return sum;
}
