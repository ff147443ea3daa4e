/* The hash-consing table, and the leaves of terms. */
#include "support/hash.h"
#include "term/rules.h"

#include <string.h>

enum {
    FIRST_BUCKETS = 256,
    SCANNED_ENTRIES = 1024, /* of a lookup table, to find the range of a lookup */
};

lw_terms *lw_terms_new(void)
{
    lw_terms *terms = LW_NEW(lw_terms, 1);
    terms->bucket_count = FIRST_BUCKETS;
    terms->buckets = LW_NEW(struct lw_bucket, FIRST_BUCKETS);
    return terms;
}

void lw_terms_free(lw_terms *terms)
{
    if (!terms)
        return;
    lw_arena_free(&terms->arena);
    lw_map_free(&terms->tables);
    free((void *)terms->all.items);
    free(terms->buckets);
    free(terms);
}

size_t lw_terms_count(const lw_terms *terms)
{
    return terms->all.count;
}

uint64_t lw_terms_effort(const lw_terms *terms)
{
    const size_t cached = 1 << 17; /* more terms than these are made at the speed of memory */
    size_t count = terms->all.count;
    return terms->effort + 3 * count + 12 * (count - LW_MIN(count, cached));
}

lw_term *lw_terms_at(const lw_terms *terms, size_t id)
{
    return terms->all.items[id];
}

static uint64_t hash_of(lw_term *shape)
{
    uint64_t words[1 + LW_MAX_OPERANDS] = {shape->op | shape->width << 8 | shape->immediate << 16};
    for (unsigned i = 0; i < LW_MAX_OPERANDS && shape->operands[i]; i++)
        words[1 + i] = shape->operands[i]->hash;
    if (shape->op == LW_OP_CONST) {
        words[1] = shape->value;
    } else if (shape->op == LW_OP_LOOKUP) {
        words[2] = shape->table->hash;
    } else if (shape->op == LW_OP_SYMBOL) {
        words[1] = lw_hash_bytes(shape->symbol->name, strlen(shape->symbol->name));
        words[2] = shape->symbol->kind;
        words[3] = shape->symbol->index;
    }
    return lw_hash_bytes(words, sizeof words);
}

static bool same_shape(lw_term *a, lw_term *b)
{
    if (a->op != b->op || a->width != b->width || a->immediate != b->immediate)
        return false;
    if (a->op == LW_OP_SYMBOL)
        return a->symbol->kind == b->symbol->kind && a->symbol->index == b->symbol->index &&
               strcmp(a->symbol->name, b->symbol->name) == 0;
    return a->value == b->value && a->operands[0] == b->operands[0] &&
           a->operands[1] == b->operands[1] && a->operands[2] == b->operands[2];
}

static struct lw_bucket *bucket_for(const lw_terms *terms, uint64_t hash, lw_term *shape)
{
    for (size_t i = hash;; i++) {
        struct lw_bucket *bucket = &terms->buckets[i & (terms->bucket_count - 1)];
        if (!bucket->term || (bucket->hash == hash && same_shape(bucket->term, shape)))
            return bucket;
    }
}

static void grow(lw_terms *terms)
{
    struct lw_bucket *old = terms->buckets, *end = old + terms->bucket_count;
    terms->bucket_count *= 2;
    terms->buckets = LW_NEW(struct lw_bucket, terms->bucket_count);
    for (const struct lw_bucket *bucket = old; bucket < end; bucket++)
        if (bucket->term)
            *bucket_for(terms, bucket->hash, bucket->term) = *bucket;
    free(old);
}

static lw_range lookup_range(lw_term *lookup)
{
    lw_range offsets = lookup->operands[0]->range;
    unsigned width = lookup->width;
    uint64_t stride = lw_range_stride(offsets), steps = offsets.span / stride;
    if (steps >= SCANNED_ENTRIES)
        return lw_range_any(width);

    uint64_t low = UINT64_MAX, high = 0, always = UINT64_MAX, ever = 0;
    for (uint64_t i = 0; i <= steps; i++) {
        uint64_t entry = lw_table_read(lookup->table, offsets.low + i * stride, width);
        low = LW_MIN(low, entry);
        high = LW_MAX(high, entry);
        always &= entry;
        ever |= entry;
    }
    lw_range range = lw_range_between(low, high, width);
    lw_range_meet(&range, lw_range_with_bits(always | ~ever, always, width), width);
    return range;
}

static lw_range range_of(lw_term *term)
{
    switch (term->op) {
    case LW_OP_CONST:
        return lw_range_exactly(term->value, term->width);
    case LW_OP_SYMBOL:
        return term->symbol->range ? *term->symbol->range : lw_range_any(term->width);
    case LW_OP_READ:
        return lw_range_any(term->width);
    case LW_OP_LOOKUP:
        return lookup_range(term);
    default: {
        lw_range operands[LW_MAX_OPERANDS] = {0};
        for (unsigned i = 0; i < LW_MAX_OPERANDS && term->operands[i]; i++)
            operands[i] = term->operands[i]->range;
        return lw_range_compute(term->operation, operands);
    }
    }
}

static const lw_symbol *keep_symbol(lw_terms *terms, const lw_symbol *symbol)
{
    lw_symbol *copy = lw_arena_copy(&terms->arena, symbol, sizeof *symbol);
    copy->name = lw_arena_string(&terms->arena, symbol->name);
    if (symbol->range)
        copy->range = lw_arena_copy(&terms->arena, symbol->range, sizeof *symbol->range);
    return copy;
}

static const lw_table *keep_table(lw_terms *terms, lw_table table)
{
    for (uint64_t key = table.hash;; key++) {
        const lw_table *known = lw_map_get_pointer(&terms->tables, key);
        if (!known) {
            table.bytes = lw_arena_copy(&terms->arena, table.bytes, table.size);
            known = lw_arena_copy(&terms->arena, &table, sizeof table);
            lw_map_put_pointer(&terms->tables, key, known);
        }
        if (known->size == table.size &&
            (known->bytes == table.bytes || memcmp(known->bytes, table.bytes, table.size) == 0))
            return known;
    }
}

lw_term *lw_intern(lw_terms *terms, const struct lw_term *shape)
{
    struct lw_term key = {.operation = shape->operation};
    for (unsigned i = 0; i < lw_ops[key.op].arity; i++)
        key.operands[i] = shape->operands[i];
    key.operand_width = key.operands[0] ? key.operands[0]->width : 0;
    if (key.op == LW_OP_LOOKUP)
        key.table = keep_table(terms, *shape->table);
    else if (!key.operands[0])
        key.value = shape->value;
    key.hash = hash_of(&key);

    terms->effort++;
    struct lw_bucket *bucket = bucket_for(terms, key.hash, &key);
    if (bucket->term)
        return bucket->term;
    if (key.op == LW_OP_SYMBOL)
        key.symbol = keep_symbol(terms, key.symbol);
    key.id = (uint32_t)terms->all.count;
    key.range = range_of(&key);
    lw_term *term = lw_arena_copy(&terms->arena, &key, sizeof key);
    *bucket = (struct lw_bucket){key.hash, term};
    LW_PUSH(terms->all, term);
    if (2 * terms->all.count > terms->bucket_count)
        grow(terms);
    return term;
}

lw_term *lw_const(lw_terms *terms, uint64_t value, unsigned width)
{
    return lw_intern(terms, &(struct lw_term){.operation = {.op = LW_OP_CONST, .width = width},
                                              .value = value & lw_mask(width)});
}

lw_term *lw_symbol_term(lw_terms *terms, const lw_symbol *symbol, unsigned width)
{
    return lw_intern(terms, &(struct lw_term){.operation = {.op = LW_OP_SYMBOL, .width = width},
                                              .symbol = symbol});
}

lw_term *lw_read(lw_terms *terms, lw_term *address, lw_term *object, unsigned width)
{
    return lw_intern(terms, &(struct lw_term){.operation = {.op = LW_OP_READ, .width = width},
                                              .operands = {address, object}});
}

const lw_table *lw_table_new(lw_terms *terms, const uint8_t *bytes, size_t size)
{
    return keep_table(terms, (lw_table){bytes, size, lw_hash_bytes(bytes, size)});
}

lw_term *lw_lookup(lw_terms *terms, const lw_table *table, lw_term *offset, unsigned width)
{
    lw_term *term =
        lw_intern(terms, &(struct lw_term){.operation = {.op = LW_OP_LOOKUP, .width = width},
                                           .operands = {offset},
                                           .table = table});
    return term->range.span ? term : lw_const(terms, term->range.low, width);
}

uint64_t lw_table_read(const lw_table *table, uint64_t offset, unsigned width)
{
    uint64_t value = 0;
    if (offset < table->size)
        memcpy(&value, table->bytes + offset, LW_MIN(width / 8, table->size - offset));
    return value;
}
