/* A state's memory: the bytes that were written at known offsets, in chunks that states share until
 * one writes, and the smears of writes at unknown ones. */
#include "leaks/prover.h"

#include "support/search.h"

enum {
    CHUNK_BITS = 6,
    CHUNK_BYTES = 1 << CHUNK_BITS,
    KEY_BITS = 44, /* of a chunk's offset */
};

/* Byte `index` of a value of `size` bytes; that is 0 if nothing was written. */
typedef struct cell {
    leak_value value;
    uint8_t size, index;
} cell;

typedef struct leak_chunk {
    uint64_t key;
    const leak_object *object;
    int64_t offset;
    size_t users;
    cell cells[CHUNK_BYTES];
} chunk;

static uint64_t key_of(const leak_object *object, int64_t offset)
{
    return ((uint64_t)object->number << KEY_BITS) +
           (uint64_t)((offset + 2 * LEAK_FAR) >> CHUNK_BITS);
}

static size_t position_of(const leak_state *state, uint64_t key)
{
    size_t i;
    LW_PARTITION(i, state->chunks.count, state->chunks.items[i]->key < key);
    return i;
}

static const chunk *find_chunk(const leak_state *state, uint64_t key)
{
    size_t i = position_of(state, key);
    return i < state->chunks.count && state->chunks.items[i]->key == key ? state->chunks.items[i]
                                                                         : NULL;
}

static chunk *own_chunk_at(leak_prover *prover, leak_state *state, size_t position)
{
    chunk *shared = state->chunks.items[position];
    if (shared->users == 1)
        return shared;
    chunk *copy = memcpy(lw_reallocate(NULL, 1, sizeof *copy), shared, sizeof *copy);
    shared->users--;
    copy->users = 1;
    prover->chunk_count++;
    prover->work += 16;
    return state->chunks.items[position] = copy;
}

static chunk *own_chunk(leak_prover *prover, leak_state *state, const leak_object *object,
                        int64_t offset)
{
    uint64_t key = key_of(object, offset);
    size_t i = position_of(state, key);
    if (i < state->chunks.count && state->chunks.items[i]->key == key)
        return own_chunk_at(prover, state, i);
    chunk *made = LW_NEW(chunk, 1);
    made->key = key, made->object = object, made->offset = offset & -CHUNK_BYTES, made->users = 1;
    prover->chunk_count++;
    LW_PUSH(state->chunks, made);
    memmove((void *)(state->chunks.items + i + 1), (void *)(state->chunks.items + i),
            (state->chunks.count - 1 - i) * sizeof made);
    return state->chunks.items[i] = made;
}

leak_state *leak_state_copy(const leak_state *state)
{
    leak_state *copy = memcpy(lw_reallocate(NULL, 1, sizeof *copy), state, sizeof *copy);
    memset(&copy->chunks, 0, sizeof copy->chunks);
    memset(&copy->smears, 0, sizeof copy->smears);
    LW_RESERVE(copy->chunks, state->chunks.count);
    LW_EACH (shared, state->chunks) {
        (*shared)->users++;
        LW_PUSH(copy->chunks, *shared);
    }
    LW_EACH (smear, state->smears)
        LW_PUSH(copy->smears, *smear);
    return copy;
}

void leak_state_free(leak_prover *prover, leak_state *state)
{
    LW_EACH (shared, state->chunks) {
        if (--(*shared)->users == 0) {
            free(*shared);
            prover->chunk_count--;
        }
    }
    free((void *)state->chunks.items);
    free(state->smears.items);
    free(state);
}

size_t leak_memory_used(const leak_prover *prover)
{
    return prover->chunk_count * sizeof(chunk);
}

static leak_history smears_over(const leak_state *state, const leak_object *object,
                                lw_interval bytes)
{
    leak_history history = {0};
    LW_EACH (smear, state->smears) {
        if (leak_may_overlap(smear->object, object) ||
            (smear->object == object && !lw_interval_is_empty(smear->bytes) &&
             lw_intervals_overlap(smear->bytes, bytes)))
            history = (leak_history){true, history.is_secret || smear->is_secret};
    }
    return history;
}

/* Up to 8 cells, which may be in two chunks. */
static void gather(const leak_state *state, const leak_object *object, int64_t offset,
                   unsigned size, const cell **cells)
{
    static const cell unwritten;
    const chunk *holder = NULL;
    for (unsigned i = 0; i < size; i++) {
        unsigned place = (offset + i) & (CHUNK_BYTES - 1);
        if (i == 0 || place == 0)
            holder = find_chunk(state, key_of(object, offset + i));
        cells[i] = holder ? &holder->cells[place] : &unwritten;
    }
}

/* How many of the cells, from the first, are one write's bytes in order, or else unwritten. */
static unsigned run_length(const cell **cells, unsigned most)
{
    const cell *first = cells[0];
    unsigned length = 1;
    while (length < most && cells[length]->size == first->size &&
           (!first->size || (cells[length]->index == first->index + length &&
                             leak_looks_same(cells[length]->value, first->value))))
        length++;
    return length;
}

static leak_value read_piece(leak_prover *prover, const leak_state *state,
                             const leak_object *object, int64_t offset, const cell *first,
                             unsigned *size)
{
    if (first->size)
        return leak_extract(prover, first->value, 8U * first->size, 8U * first->index, 8 * *size);
    lw_interval bytes = {offset, offset + *size};
    leak_history smeared = smears_over(state, object, bytes);
    if (!smeared.is_written || leak_constant_at(prover, object, offset))
        return leak_read_initial(prover, object, offset, size);
    return leak_anything(8 * *size,
                         smeared.is_secret || leak_may_be_declared(prover, object, bytes));
}

leak_value leak_read(leak_prover *prover, const leak_state *state, const leak_object *object,
                     int64_t offset, unsigned size)
{
    const cell *cells[8];
    gather(state, object, offset, size, cells);
    leak_value value = {0};
    for (unsigned done = 0, taken; done < size; done += taken) {
        taken = run_length(cells + done, size - done);
        leak_value piece = read_piece(prover, state, object, offset + done, cells[done], &taken);
        lw_operation concat = {LW_OP_CONCAT, 8 * (done + taken), 8 * taken, 0};
        value = done ? leak_compute(prover, concat, piece, value, piece) : piece;
    }
    return value;
}

void leak_put(leak_prover *prover, leak_state *state, const leak_object *object, int64_t offset,
              unsigned size, leak_value value)
{
    chunk *holder = NULL;
    for (unsigned i = 0; i < size; i++) {
        unsigned place = (offset + i) & (CHUNK_BYTES - 1);
        if (i == 0 || place == 0)
            holder = own_chunk(prover, state, object, offset + i);
        holder->cells[place] = (cell){value, size, i};
    }
}

static bool is_secret_cell(leak_prover *prover, const cell *cell)
{
    return cell->size &&
           (leak_bits_of(prover, cell->value, 8U * cell->size).secret >> 8 * cell->index &
            UINT8_MAX);
}

/* The cells of a chunk that are among `bytes`. */
static lw_interval cells_in(const chunk *holder, lw_interval bytes)
{
    return (lw_interval){LW_MAX(bytes.low - holder->offset, 0),
                         LW_MIN(bytes.high - holder->offset, CHUNK_BYTES)};
}

leak_history leak_history_of(leak_prover *prover, const leak_state *state,
                             const leak_object *object, lw_interval bytes)
{
    leak_history history = smears_over(state, object, bytes);
    for (size_t i = position_of(state, key_of(object, bytes.low));
         i < state->chunks.count && !history.is_secret; i++) {
        const chunk *holder = state->chunks.items[i];
        if (holder->object != object || holder->offset >= bytes.high)
            break;
        lw_interval cells = cells_in(holder, bytes);
        for (int64_t place = cells.low; place < cells.high; place++) {
            history.is_written |= holder->cells[place].size;
            history.is_secret |= is_secret_cell(prover, &holder->cells[place]);
        }
        prover->work += 16;
    }
    return history;
}

/* Returns whether that says anything new. */
static bool add_smear(leak_state *state, leak_smear smear)
{
    LW_EACH (known, state->smears) {
        if (known->object != smear.object || known->bytes.low != smear.bytes.low ||
            known->bytes.high != smear.bytes.high)
            continue;
        bool is_new = smear.is_secret && !known->is_secret;
        known->is_secret |= smear.is_secret;
        known->time = LW_MAX(known->time, smear.time);
        return is_new;
    }
    LW_PUSH(state->smears, smear);
    return true;
}

void leak_write_somewhere(leak_prover *prover, leak_state *state, const leak_object *object,
                          lw_interval bytes, bool is_secret)
{
    add_smear(state, (leak_smear){object, bytes, is_secret, ++prover->time});
    if (lw_interval_is_empty(bytes) && !object->family)
        return;
    for (size_t i = 0; i < state->chunks.count; i++) {
        const chunk *seen = state->chunks.items[i];
        lw_interval cells = leak_may_overlap(seen->object, object) ? (lw_interval){0, CHUNK_BYTES}
                            : seen->object == object               ? cells_in(seen, bytes)
                                                                   : (lw_interval){0};
        if (lw_interval_is_empty(cells))
            continue;
        chunk *holder = own_chunk_at(prover, state, i);
        for (cell *next = holder->cells + cells.low; next < holder->cells + cells.high; next++)
            if (next->size)
                *next = (cell){leak_anything(8, is_secret || is_secret_cell(prover, next)), 1, 0};
        prover->work += 16;
    }
}

void leak_write(leak_prover *prover, leak_state *state, const leak_object *object, int64_t offset,
                unsigned size, leak_value value)
{
    leak_put(prover, state, object, offset, size, value);
    if (leak_may_overlap(object, prover->heap))
        leak_write_somewhere(prover, state, object, (lw_interval){0},
                             leak_bits_of(prover, value, 8 * size).secret);
}

typedef struct update {
    const leak_object *object;
    int64_t offset;
    unsigned size;
    leak_value value;
} update;

typedef struct combination {
    leak_prover *prover;
    const leak_state *mine, *theirs;
    leak_combiner *combine;
    void *context;
    LW_VECTOR(update) updates;
} combination;

static bool may_differ(leak_value a, leak_value b)
{
    return a.blur || !leak_looks_same(a, b);
}

/* Combines the longer of the two writes that are at `offset`, and returns its size. */
static unsigned combine_piece(combination *job, const leak_object *object, int64_t offset)
{
    const cell *mine[8], *theirs[8];
    gather(job->mine, object, offset, 8, mine);
    gather(job->theirs, object, offset, 8, theirs);
    unsigned own = mine[0]->size ? run_length(mine, 8) : 0;
    unsigned other = theirs[0]->size ? run_length(theirs, 8) : 0, size = LW_MAX(own, other);
    if (own == other && mine[0]->size == theirs[0]->size && mine[0]->index == theirs[0]->index &&
        !may_differ(mine[0]->value, theirs[0]->value))
        return size;

    leak_value value = leak_read(job->prover, job->mine, object, offset, size);
    leak_value second = leak_read(job->prover, job->theirs, object, offset, size);
    if (job->combine(job->context, &value, second, 8 * size))
        LW_PUSH(job->updates, {object, offset, size, value});
    job->prover->work += 8;
    return size;
}

static void combine_memory(combination *job)
{
    size_t i = 0, j = 0;
    uint32_t object = 0;
    int64_t done = 0;
    while (i < job->mine->chunks.count || j < job->theirs->chunks.count) {
        const chunk *a = i < job->mine->chunks.count ? job->mine->chunks.items[i] : NULL;
        const chunk *b = j < job->theirs->chunks.count ? job->theirs->chunks.items[j] : NULL;
        const chunk *first = a && (!b || a->key <= b->key) ? a : b;
        a = a && a->key == first->key ? (i++, a) : NULL;
        b = b && b->key == first->key ? (j++, b) : NULL;
        if (a == b)
            continue;
        done = first->object->number == object ? LW_MAX(done, first->offset) : first->offset;
        object = first->object->number;
        while (done < first->offset + CHUNK_BYTES) {
            int64_t place = done - first->offset;
            bool is_written = (a && a->cells[place].size) || (b && b->cells[place].size);
            done += is_written ? combine_piece(job, first->object, done) : 1;
        }
        job->prover->work += 32;
    }
}

static bool has_smear(const leak_state *state, uint64_t time)
{
    LW_EACH (smear, state->smears)
        if (smear->time == time)
            return true;
    return false;
}

static bool combine_smears(leak_state *state, const leak_state *other, bool is_secret)
{
    bool has_changed = false;
    LW_EACH (smear, state->smears)
        smear->is_secret |= is_secret && !has_smear(other, smear->time);
    LW_EACH (theirs, other->smears) {
        leak_smear smear = *theirs;
        smear.is_secret |= is_secret && !has_smear(state, smear.time);
        has_changed |= add_smear(state, smear);
    }
    return has_changed;
}

bool leak_combine(leak_prover *prover, leak_state *state, const leak_state *other,
                  leak_combiner *combine, void *context, bool is_secret)
{
    combination job = {prover, state, other, combine, context, {0}};
    combine_memory(&job);
    LW_EACH (next, job.updates)
        leak_put(prover, state, next->object, next->offset, next->size, next->value);
    free(job.updates.items);

    bool has_changed = job.updates.count;
    for (size_t slot = 0; slot < LW_X86_SLOT_COUNT; slot++)
        if (may_differ(state->slots[slot], other->slots[slot]))
            has_changed |= combine(context, &state->slots[slot], other->slots[slot],
                                   prover->slot_widths[slot]);
    prover->work += 100;
    return combine_smears(state, other, is_secret) || has_changed;
}
