/* A pool's values stand one after another in its text, and a repeated one is cut off again. */
#include "html/pack.h"

#include "distillate/trace.h"
#include "support/hash.h"
#include "support/map.h"
#include "support/shortage.h"

#include <inttypes.h>
#include <stdio_ext.h>

struct lw_pool {
    FILE *stream;
    lw_bytes text;
    LW_VECTOR(size_t) starts; /* of each value, and of the next */
    lw_map by_hash;           /* its index, plus 1 */
};

static ssize_t append(void *cookie, const char *bytes, size_t size)
{
    lw_bytes_append(cookie, (lw_trace){(const uint8_t *)bytes, size});
    return (ssize_t)size;
}

lw_pool *lw_pool_new(void)
{
    lw_pool *pool = LW_NEW(lw_pool, 1);
    pool->stream =
        lw_allocated(fopencookie(&pool->text, "w", (cookie_io_functions_t){.write = append}));
    __fsetlocking(pool->stream, FSETLOCKING_BYCALLER);
    LW_PUSH(pool->starts, 0);
    return pool;
}

FILE *lw_pool_stream(lw_pool *pool)
{
    return pool->stream;
}

static lw_trace value_at(const lw_pool *pool, size_t index)
{
    const size_t *start = &pool->starts.items[index];
    return (lw_trace){pool->text.items + start[0], start[1] - start[0]};
}

uint32_t lw_pool_take(lw_pool *pool)
{
    fflush(pool->stream);
    size_t index = pool->starts.count - 1;
    LW_PUSH(pool->starts, pool->text.count);
    lw_trace value = value_at(pool, index);
    uint64_t *known = lw_map_at(&pool->by_hash, lw_hash_bytes(value.bytes, value.size));
    lw_trace earlier = *known ? value_at(pool, *known - 1) : value;
    if (*known && earlier.size == value.size &&
        memcmp(earlier.bytes, value.bytes, value.size) == 0) {
        pool->starts.count--;
        pool->text.count = LW_LAST(pool->starts);
    } else {
        *known = index + 1;
    }
    return (uint32_t)*known - 1;
}

void lw_pool_finish(lw_pool *pool, const char *key, FILE *file)
{
    fclose(pool->stream);
    fprintf(file, "\n\"%s\": [", key);
    for (size_t i = 0; i + 1 < pool->starts.count; i++) {
        lw_trace value = value_at(pool, i);
        fputs(i ? ",\n" : "", file);
        fwrite(value.bytes, 1, value.size, file);
    }
    fputc(']', file);
    free(pool->text.items);
    free(pool->starts.items);
    lw_map_free(&pool->by_hash);
    free(pool);
}

static void write_run(lw_packer *packer)
{
    if (!packer->repeats)
        return;
    fputc(packer->written++ ? ',' : '[', packer->file);
    if (packer->repeats == 1)
        fprintf(packer->file, "%" PRId64, (int64_t)packer->difference);
    else
        fprintf(packer->file, "[%" PRId64 ",%" PRIu64 "]", (int64_t)packer->difference,
                packer->repeats);
    packer->repeats = 0;
}

void lw_pack(lw_packer *packer, uint64_t number)
{
    if (number - packer->last != packer->difference)
        write_run(packer);
    packer->difference = number - packer->last;
    packer->last = number;
    packer->repeats++;
}

void lw_pack_finish(lw_packer *packer)
{
    write_run(packer);
    fputs(packer->written ? "]" : "[]", packer->file);
}

void lw_pack_all(FILE *file, const uint32_t *numbers, size_t count)
{
    lw_packer packer = {.file = file};
    for (size_t i = 0; i < count; i++)
        lw_pack(&packer, numbers[i]);
    lw_pack_finish(&packer);
}
