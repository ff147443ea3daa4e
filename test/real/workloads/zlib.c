/* zlib there and back, at each level in turn, and through a gzip file. */
#include "threads.h"

#include <string.h>
#include <unistd.h>
#include <zlib.h>

static void pass_through_file(const unsigned char *text, unsigned char *copy, unsigned size)
{
    FILE *file = tmpfile();
    require(file != NULL, "no file");
    gzFile packed = gzdopen(dup(fileno(file)), "w");
    require(gzwrite(packed, text, size) == (int)size && gzclose(packed) == Z_OK, "cannot write");
    lseek(fileno(file), 0, SEEK_SET);
    packed = gzdopen(dup(fileno(file)), "r");
    require(gzread(packed, copy, size) == (int)size && gzclose(packed) == Z_OK, "cannot read");
    require(memcmp(text, copy, size) == 0, "the file did not come back");
    fclose(file);
}

static long work(long rounds)
{
    unsigned char text[10000], packed[2 * sizeof text], unpacked[sizeof text];
    for (size_t i = 0; i < sizeof text; i++)
        text[i] = (unsigned char)(i * i % 251);
    long total = 0;
    for (long round = 0; round < rounds; round++) {
        uLongf packed_size = sizeof packed, size = sizeof unpacked;
        require(compress2(packed, &packed_size, text, sizeof text, (int)(round % 10)) == Z_OK &&
                    uncompress(unpacked, &size, packed, packed_size) == Z_OK &&
                    size == sizeof text && memcmp(text, unpacked, size) == 0,
                "the text did not come back");
        pass_through_file(text, unpacked, sizeof text);
        total += (long)packed_size;
    }
    return total;
}
