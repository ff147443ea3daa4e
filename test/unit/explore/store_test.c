/* The store against an array of bytes: random reads and writes at unknown indices, with undoing. */
#include "explore/memory/store.h"
#include "explore/memory/value.h"
#include "support/bits.h"
#include "term/walk.h"
#include "unit.h"

enum {
    INDICES = 3,
    LANES = 5,
    BYTES = 512,
};

typedef struct {
    uint64_t seed;
    lw_terms *terms;
    lw_facts facts;
    lw_store store;
    lw_area area;
    lw_lane lanes[LANES];
    uint64_t inputs[INDICES + 2]; /* the indices, some data, and the base */
    uint8_t initial[BYTES], bytes[BYTES];
    lw_evaluator evaluator;
} model;

static uint64_t input(void *context, lw_term *term, uint64_t address)
{
    const model *self = context;
    if (term->op == LW_OP_SYMBOL)
        return self->inputs[term->symbol->index];
    uint64_t value = 0;
    memcpy(&value, self->initial + (address - self->inputs[INDICES + 1]), term->width / 8);
    return value;
}

static lw_term *symbol(model *self, uint32_t index, unsigned width)
{
    return lw_symbol_term(self->terms, &(lw_symbol){.index = index, .name = "x"}, width);
}

static lw_term *random_index(model *self)
{
    static const uint64_t strides[] = {1, 2, 4, 8, 12, 16, 24};
    lw_term *sum = lw_const(self->terms, 0, 64);
    for (unsigned i = random_below(&self->seed, 2); i < 2; i++) {
        lw_term *index = symbol(self, random_below(&self->seed, INDICES), 3);
        sum = lw_add(self->terms, sum,
                     lw_binary_const(self->terms, LW_OP_MUL, lw_zext(self->terms, index, 64),
                                     strides[random_below(&self->seed, LW_COUNT(strides))]));
    }
    return sum;
}

static void open_model(model *self, uint64_t seed)
{
    *self = (model){.seed = seed << 32, .terms = lw_terms_new()};
    self->facts.terms = self->terms;
    self->store = (lw_store){.terms = self->terms, .facts = &self->facts};
    self->evaluator = (lw_evaluator){.unknown = input, .context = self};
    self->area = (lw_area){.kind = LW_AREA_POINTEE, .base = symbol(self, INDICES + 1, 64)};
    for (size_t i = 0; i < LW_COUNT(self->inputs); i++)
        self->inputs[i] =
            i < INDICES ? random_below(&self->seed, 8) : random_operand(&self->seed, 64);
    for (size_t i = 0; i < BYTES; i++)
        self->initial[i] = self->bytes[i] = (uint8_t)random_below(&self->seed, 256);
    for (size_t i = 0; i < LANES; i++) {
        lw_term *index = i ? random_index(self) : NULL;
        self->lanes[i] = (lw_lane){
            .span = {.area = &self->area,
                     .part = index ? lw_add(self->terms, self->area.base, index) : self->area.base},
            .object = self->area.base,
            .index = index,
            .extent = {INT64_MIN, INT64_MAX}};
    }
}

static void access_once(model *self, lw_lane *lane, int64_t offset, unsigned size, bool writes,
                        bool is_number)
{
    uint8_t *bytes =
        self->bytes + offset + (lane->index ? lw_evaluate(&self->evaluator, lane->index) : 0);
    if (!writes) {
        uint64_t expected = 0;
        memcpy(&expected, bytes, size);
        lw_value read = lw_store_read(&self->store, lane, offset, size);
        assert_int_equal(lw_evaluate(&self->evaluator, lw_value_term(self->terms, read, 8 * size)),
                         expected);
        return;
    }
    lw_term *value = lw_const(self->terms, random_operand(&self->seed, 64), 8 * size);
    if (!is_number)
        value =
            lw_xor(self->terms, value, lw_zext(self->terms, symbol(self, INDICES, 64), 8 * size));
    uint64_t number = lw_evaluate(&self->evaluator, value);
    memcpy(bytes, &number, size);
    lw_store_write(&self->store, lane, offset, size, lw_value_of(value));
}

static void access_at_random(model *self, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        unsigned size = 1U << random_below(&self->seed, 4);
        unsigned offset = random_below(&self->seed, 72) & (i % 4 ? -size : -1U);
        access_once(self, &self->lanes[random_below(&self->seed, LANES)], offset, size, i % 2,
                    random_below(&self->seed, 2));
    }
}

static void reads_see_the_latest_writes(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 400; seed++) {
        model self;
        open_model(&self, seed);
        for (int64_t offset = 0; offset < (int64_t)(seed % 3) * 200; offset += 4)
            access_once(&self, &self.lanes[0], offset, 4, true, true);
        access_at_random(&self, 12);

        uint8_t saved[BYTES];
        memcpy(saved, self.bytes, BYTES);
        size_t mark = lw_store_seal(&self.store);
        access_at_random(&self, 24);
        lw_store_undo(&self.store, mark);
        memcpy(self.bytes, saved, BYTES);
        access_at_random(&self, 24);

        lw_evaluator_free(&self.evaluator);
        lw_store_free(&self.store);
        lw_facts_free(&self.facts);
        lw_terms_free(self.terms);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(reads_see_the_latest_writes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
