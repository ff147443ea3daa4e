/* Writes and reads the frames and site tables of the embedded section. */
#include "embed/embed.h"

#include "support/hash.h"

#include <endian.h>

enum {
    FORMAT_VERSION = 1,
    KIND_MODULE = 0,
    FIRST_SITE = 0x80
};

typedef struct header {
    char magic[8];
    uint64_t hash;
    uint16_t format_version, kind;
    uint32_t llvm_version;
    uint64_t bitcode_size;
    uint64_t sites_size;
} header;

_Static_assert(sizeof(header) == 40, "the header is written as it lies in memory");

static void append(lw_embed_buffer *buffer, const void *bytes, size_t size)
{
    if (!size)
        return;
    LW_RESERVE(*buffer, buffer->count + size);
    memcpy(buffer->items + buffer->count, bytes, size);
    buffer->count += size;
}

static void append_string(lw_embed_buffer *buffer, const char *text)
{
    append(buffer, text, strlen(text) + 1);
}

static uint64_t hash_frame(const uint8_t *frame, size_t size)
{
    size_t skipped = offsetof(header, format_version);
    return htole64(lw_hash_bytes(frame + skipped, size - skipped));
}

void lw_embed_write_frame(lw_embed_buffer *section, const lw_embed_frame *frame)
{
    header head = {
        .format_version = htole16(FORMAT_VERSION),
        .kind = htole16(KIND_MODULE),
        .llvm_version = htole32(frame->llvm_version),
        .bitcode_size = htole64(frame->bitcode.size),
        .sites_size = htole64(frame->sites.size),
    };
    memcpy(head.magic, LW_EMBED_MAGIC, sizeof head.magic);
    size_t start = section->count;
    append(section, &head, sizeof head);
    append(section, frame->bitcode.bytes, frame->bitcode.size);
    append(section, frame->sites.bytes, frame->sites.size);
    head.hash = hash_frame(section->items + start, section->count - start);
    memcpy(section->items + start, &head, sizeof head);
}

void lw_embed_write_site(lw_embed_buffer *table, const lw_embed_site *site)
{
    LW_PUSH(*table, site->access | (site->number == 0 ? FIRST_SITE : 0));
    if (site->number == 0)
        append_string(table, site->function);
    append_string(table, site->address);
    append_string(table, site->size);
}

/* Splits `size` bytes off the front of `rest`, if it has that many. */
static bool take(lw_embed_span *rest, uint64_t size, lw_embed_span *taken)
{
    if (size > rest->size)
        return false;
    *taken = (lw_embed_span){rest->bytes, size};
    *rest = (lw_embed_span){rest->bytes + size, rest->size - size};
    return true;
}

static bool take_string(lw_embed_span *rest, const char **text)
{
    lw_embed_span taken;
    *text = (const char *)rest->bytes;
    return take(rest, strnlen(*text, rest->size) + 1, &taken);
}

static bool damaged(lw_error *error, const char *how)
{
    return LW_FAIL(error, "the " LW_EMBED_SECTION " section is damaged (%s); build the file again",
                   how);
}

static bool take_frame(lw_embed_span *section, lw_embed_frame *frame, unsigned *kind,
                       lw_error *error)
{
    lw_embed_span start;
    header head;
    if (!take(section, sizeof head, &start))
        return damaged(error, "it is cut short");
    memcpy(&head, start.bytes, sizeof head);
    if (memcmp(head.magic, LW_EMBED_MAGIC, sizeof head.magic) != 0)
        return damaged(error, "a frame has no magic number");
    if (le16toh(head.format_version) != FORMAT_VERSION)
        return LW_FAIL(error,
                       "the " LW_EMBED_SECTION " section has format %u and this Linewise reads "
                       "format %d; build the file again with this one's plugin",
                       le16toh(head.format_version), FORMAT_VERSION);
    if (!take(section, le64toh(head.bitcode_size), &frame->bitcode) ||
        !take(section, le64toh(head.sites_size), &frame->sites))
        return damaged(error, "it is cut short");
    *kind = le16toh(head.kind);
    frame->llvm_version = le32toh(head.llvm_version);
    return head.hash == hash_frame(start.bytes, (size_t)(section->bytes - start.bytes)) ||
           damaged(error, "a frame does not match its hash");
}

lw_embed_step lw_embed_next_frame(lw_embed_span *section, lw_embed_frame *frame, lw_error *error)
{
    unsigned kind;
    do {
        for (; section->size && !*section->bytes; section->size--)
            section->bytes++;
        if (!section->size)
            return LW_EMBED_END;
        if (!take_frame(section, frame, &kind, error))
            return LW_EMBED_ERROR;
    } while (kind != KIND_MODULE);
    return LW_EMBED_FOUND;
}

static bool take_site(lw_embed_span *table, lw_embed_site *site)
{
    unsigned tag = *table->bytes++;
    table->size--;
    site->access = tag & ~FIRST_SITE;
    site->number = tag & FIRST_SITE ? 0 : site->number + 1;
    if (tag & FIRST_SITE && !take_string(table, &site->function))
        return false;
    return site->function && site->access <= LW_EMBED_PREFETCH &&
           take_string(table, &site->address) && take_string(table, &site->size);
}

lw_embed_step lw_embed_next_site(lw_embed_span *table, lw_embed_site *site, lw_error *error)
{
    if (!table->size)
        return LW_EMBED_END;
    if (take_site(table, site))
        return LW_EMBED_FOUND;
    damaged(error, "a site table is malformed");
    return LW_EMBED_ERROR;
}
