/* zlib on one packet at a time; deflate has more, to outweigh its set-up. */
#include "timing.h"

#include <zlib.h>

enum {
    PACKET = 1500
};

static Bytef text[1 << 14], packed[1 << 15], unpacked[PACKET];
static z_stream stream;

static uLong unpack(uLong size)
{
    inflateReset(&stream);
    stream.next_in = packed;
    stream.avail_in = size;
    stream.next_out = unpacked;
    stream.avail_out = PACKET;
    return inflate(&stream, Z_FINISH) + stream.total_out;
}

static uLong pack(uLong size)
{
    uLongf room = sizeof packed;
    compress(packed, &room, text, size);
    return room;
}

int main(int argc, char **argv)
{
    for (size_t size = 0, word = 1; size + 32 < sizeof text; word = word * 31 % 1009)
        size += sprintf((char *)text + size, "field%zu=%zu&", word % 40, word);
    uLong size = pack(PACKET);
    inflateInit(&stream);
    CASE("adler32", adler32(i % 256, text, PACKET))
    CASE("crc32", crc32(i, text, PACKET))
    CASE("inflate", unpack(size))
    CASE("deflate", pack(sizeof text))
    return 1;
}
