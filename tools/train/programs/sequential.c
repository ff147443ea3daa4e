/* Programs of one thread, which go through their arrays in order or out of it. */
#include "mini.h"

#include <string.h>

static void read_array(const job *my)
{
    EACH_PASS (my) {
        int sum = 0;
        if (my->variant == PLAIN)
            EACH_OWN (i, my)
                sum += my->a[i];
        else
            EACH_OWN (i, my)
                sum += my->a[scattered(my, i)];
        *own_slot(my) = sum;
    }
}

static void write_array(const job *my)
{
    EACH_PASS (my) {
        if (my->variant == PLAIN)
            EACH_OWN (i, my)
                my->a[i] = (int)pass;
        else
            EACH_OWN (i, my)
                my->a[scattered(my, i)] = (int)pass;
    }
}

static void update_array(const job *my)
{
    EACH_PASS (my) {
        if (my->variant == PLAIN)
            EACH_OWN (i, my)
                my->a[i] += 3;
        else
            EACH_OWN (i, my)
                my->a[scattered(my, i)] += 3;
    }
}

static void dot_product(const job *my)
{
    EACH_PASS (my) {
        double sum = 0;
        if (my->variant == PLAIN)
            EACH_OWN (i, my)
                sum += (double)my->a[i] * my->b[i];
        else
            EACH_OWN (i, my)
                sum += (double)my->a[i] * my->b[scattered(my, i)];
        *own_slot(my) = (long)sum;
    }
}

/* A row of the product a pass, taking b by rows or by columns. */
static void multiply_matrices(const job *my)
{
    size_t side = side_of(my);
    EACH_PASS (my) {
        const int *a = my->a + pass % side * side, *b = my->b;
        int *c = my->c + pass % side * side;
        for (size_t outer = 0; outer < side; outer++) {
            if (my->variant == PLAIN)
                for (size_t j = 0; j < side; j++)
                    c[j] ^= a[outer] * b[outer * side + j];
            else
                for (size_t k = 0; k < side; k++)
                    c[outer] ^= a[k] * b[k * side + outer];
        }
    }
}

/* Follows a list whose links are indices, and are shuffled. */
static void chase_list(const job *my)
{
    size_t mask = table_mask(my);
    for (size_t i = 0; i <= mask; i++)
        my->a[i] = (int)((i * 1664525 + 1013904223) & mask);
    int at = 0;
    EACH_PASS (my)
        EACH_OWN (i, my)
            at = my->a[at];
    *own_slot(my) = at;
}

/* As many lines for each instruction as good code ever touches. */
static void copy_array(const job *my)
{
    EACH_PASS (my) {
        memcpy(my->b, my->a, my->size * sizeof *my->a);
        *own_slot(my) = my->b[pass & (my->size - 1)];
        memset(my->a, (int)pass, my->size * sizeof *my->a);
    }
}

/* Hashes its way into a table with much work between two probes. */
static void probe_table(const job *my)
{
    size_t mask = table_mask(my);
    unsigned long hash = 1;
    EACH_PASS (my) {
        EACH_OWN (i, my) {
            for (int round = 0; round < 3; round++)
                hash = MIX(hash) + i;
            my->a[hash >> 32 & mask]++;
        }
    }
}

#define SCATTERED (WITH(RANDOM) | WITH(STRIDED))

const program sequential_programs[] = {
    {"read", read_array, 1, SCATTERED, 1, 1, 1},
    {"write", write_array, 1, SCATTERED, 1, 1, 1},
    {"update", update_array, 1, SCATTERED, 1, 1, 1},
    {"dotp", dot_product, 2, SCATTERED, 1, 1, 1},
    {"matmult", multiply_matrices, 3, WITH(STRIDED), 1, 1, 1},
    {"chase", chase_list, 1, WITH(RANDOM), 1, 1, 1},
    {"copy", copy_array, 2, 0, 1, 1, 1},
    {"probe", probe_table, 1, WITH(RANDOM), 1, 1, 2},
    {0},
};
