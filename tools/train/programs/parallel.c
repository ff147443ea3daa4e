/* Programs whose threads each work alone, on data that may or may not share lines. */
#include "mini.h"

#include <string.h>

/* Scalars. */

static void sum_numbers(const job *my)
{
    volatile long *sum = own_slot(my);
    EACH_PASS (my)
        EACH_OWN (i, my)
            *sum += (long)(i * pass);
}

/* Records that straddle lines unless they are padded. */
static void update_record(const job *my)
{
    typedef struct {
        long count, sum, squares;
    } record;
    static _Alignas(LINE_PAIR) volatile record records[MOST_THREADS * 16];
    volatile record *own = &records[my->variant == PACKED ? my->id : my->id * 16];
    EACH_PASS (my) {
        EACH_OWN (i, my) {
            own->count++;
            own->sum += (long)(i & 255);
            own->squares += (long)((i & 255) * (i & 255));
        }
    }
}

/* Stores, and never loads. */
static void store_numbers(const job *my)
{
    volatile long *last = own_slot(my);
    EACH_PASS (my)
        EACH_OWN (i, my)
            *last = (long)i;
}

/* Mild false sharing: there is much work between two writes. */
static void sum_hashes(const job *my)
{
    volatile long *sum = own_slot(my);
    unsigned long hash = my->id;
    int rounds = (int)(2048 / side_of(my)) + 4 /* from 6 to 36 */;
    EACH_PASS (my) {
        EACH_OWN (i, my) {
            for (int round = 0; round < rounds; round++)
                hash = MIX(hash) + i;
            *sum += (long)(hash >> 60);
        }
    }
}

/* Vectors. */

static void dot_product(const job *my)
{
    volatile long *result = own_slot(my);
    EACH_PASS (my) {
        long sum = 0;
        if (my->variant == PLAIN)
            EACH_OWN (i, my)
                sum += my->a[i] * my->b[i];
        else if (my->variant == PACKED)
            EACH_OWN (i, my)
                *result += my->a[i] * my->b[i];
        else
            EACH_OWN (i, my)
                sum += my->a[scattered(my, i)] * my->b[scattered(my, i)];
        *result += sum;
    }
}

static void sum_vector(const job *my)
{
    volatile long *sum = own_slot(my);
    EACH_PASS (my) {
        if (my->variant <= PACKED)
            EACH_OWN (i, my)
                *sum += my->a[i];
        else
            EACH_OWN (i, my)
                *sum += my->a[scattered(my, i)];
    }
}

static void count_matches(const job *my)
{
    volatile long *count = own_slot(my);
    EACH_PASS (my)
        EACH_OWN (i, my)
            if (my->a[my->variant <= PACKED ? i : scattered(my, i)] % 4 == 3)
                ++*count;
}

/* The threads' bins are interleaved, or apart. */
static void fill_histogram(const job *my)
{
    enum {
        BINS = 64
    };
    static _Alignas(LINE_PAIR) int bins[MOST_THREADS * BINS];
    int *own = my->variant == PACKED ? bins + my->id : bins + my->id * BINS;
    size_t stride = my->variant == PACKED ? my->threads : 1;
    EACH_PASS (my)
        EACH_OWN (i, my)
            own[(my->a[i] * 5 + i / 8) % BINS * stride]++;
    *own_slot(my) = own[0];
}

/* One thread counts, and the others only read a setting that may lie beside its counter. */
static void read_setting(const job *my)
{
    static _Alignas(LINE_PAIR) volatile int words[LINE_PAIR];
    volatile int *setting = &words[my->variant == PACKED ? 1 : LINE_PAIR / sizeof(int)];
    long sum = 0;
    EACH_PASS (my) {
        if (my->id == 0)
            EACH_OWN (i, my)
                words[0] ^= my->a[i];
        else
            EACH_OWN (i, my)
                sum += my->a[i] * *setting;
    }
    *own_slot(my) = sum;
}

static void gather_numbers(const job *my)
{
    volatile long *sum = own_slot(my);
    size_t mask = table_mask(my);
    EACH_PASS (my)
        EACH_OWN (i, my)
            *sum += my->a[(i * 40503 + pass) & mask];
}

/* The same, but mildly: there is much work between two accesses. */
static void gather_by_hash(const job *my)
{
    volatile long *sum = own_slot(my);
    size_t mask = table_mask(my);
    unsigned long hash = my->id;
    EACH_PASS (my) {
        EACH_OWN (i, my) {
            for (int round = 0; round < 10; round++)
                hash = MIX(hash) + i;
            *sum += my->a[hash >> 32 & mask];
        }
    }
}

/* Streams through three arrays with hardly any work. */
static void add_vectors(const job *my)
{
    int *restrict c = my->c;
    const int *a = my->a, *b = my->b;
    EACH_PASS (my) {
        if (my->variant == PLAIN)
            EACH_OWN (i, my)
                c[i] = a[i] + b[i];
        else
            EACH_OWN (i, my)
                c[i] = a[i] + b[scattered(my, i)];
        *own_slot(my) = c[my->begin];
    }
}

/* Few instructions for each line, as in the sequential copy. */
static void clear_and_copy(const job *my)
{
    size_t bytes = (my->end - my->begin) * sizeof *my->a;
    EACH_PASS (my) {
        memset(my->a + my->begin, (int)pass, bytes);
        *own_slot(my) = my->b[my->begin];
        memcpy(my->b + my->begin, my->a + my->begin, bytes);
    }
}

/* Matrices. */

static void compare_matrices(const job *my)
{
    volatile long *equal = own_slot(my);
    size_t side = side_of(my);
    size_t across = my->variant == STRIDED ? side : 1, down = my->variant == STRIDED ? 1 : side;
    EACH_PASS (my)
        for (size_t i = side * my->id / my->threads; i < side * (my->id + 1) / my->threads; i++)
            for (size_t j = 0; j < side; j++)
                *equal += my->a[i * down + j * across] == my->b[i * down + j * across];
}

/* The product of a wide matrix and a tall one. Each thread has a column of it, which is stored by
 * rows if PACKED, and else by columns. */
static void multiply_matrices(const job *my)
{
    enum {
        ROWS = 4
    };
    static _Alignas(LINE_PAIR) int product[MOST_THREADS * LINE_PAIR / sizeof(int)];
    volatile int *column = product + my->id * (my->variant == PACKED ? 1 : LINE_PAIR / sizeof(int));
    size_t stride = my->variant == PACKED ? my->threads : 1;
    /* Rows that began a power of two apart would fight over one set of the cache. */
    size_t depth = my->size / ROWS / my->threads * 9 / 10;
    EACH_PASS (my)
        for (size_t k = 0; k < depth; k++)
            for (size_t row = 0; row < ROWS; row++)
                column[row * stride] += my->a[row * depth + k] * my->b[my->id * depth + k];
}

const program parallel_programs[] = {
    {"psums", sum_numbers, 0, WITH(PACKED), 1, MOST_THREADS, 1},
    {"padding", update_record, 0, WITH(PACKED), 1, MOST_THREADS, 2},
    {"false1", store_numbers, 0, WITH(PACKED), 1, MOST_THREADS, 1},
    {"phash", sum_hashes, 0, WITH(PACKED), 2, 6, 8},
    {"pdot", dot_product, 2, WITH(PACKED) | WITH(RANDOM), 1, MOST_THREADS, 1},
    {"psumv", sum_vector, 1, WITH(PACKED) | WITH(STRIDED) | WITH(BOTH), 1, MOST_THREADS, 1},
    {"count", count_matches, 1, WITH(PACKED) | WITH(STRIDED) | WITH(BOTH), 1, MOST_THREADS, 1},
    {"histogram", fill_histogram, 1, WITH(PACKED), 2, 6, 1},
    {"setting", read_setting, 1, WITH(PACKED), 2, 6, 1},
    {"gather", gather_numbers, 1, WITH(PACKED) | WITH(RANDOM) | WITH(BOTH), 2, 6, 1},
    {"pprobe", gather_by_hash, 1, WITH(PACKED) | WITH(RANDOM) | WITH(BOTH), 2, 6, 1},
    {"triad", add_vectors, 3, WITH(RANDOM) | WITH(STRIDED), 2, 6, 1},
    {"pcopy", clear_and_copy, 2, 0, 2, 3, 1},
    {"pmatcom", compare_matrices, 2, WITH(PACKED) | WITH(STRIDED), 1, MOST_THREADS, 1},
    {"pmatmul", multiply_matrices, 2, WITH(PACKED), 1, MOST_THREADS, 1},
    {0},
};
