/* Two ways to keep the JSON of 100,000 paths small. script/dom.js undoes the second. */
#ifndef LINEWISE_HTML_PACK_H
#define LINEWISE_HTML_PACK_H

#include <stdint.h>
#include <stdio.h>

/* An array that holds each distinct value once. */
typedef struct lw_pool lw_pool;

lw_pool *lw_pool_new(void);

/* Write a value to the stream, and then take its index. */
FILE *lw_pool_stream(lw_pool *pool);
uint32_t lw_pool_take(lw_pool *pool);

/* Writes the member `key`, with no comma before it, and frees the pool. */
void lw_pool_finish(lw_pool *pool, const char *key, FILE *file);

/* Writes an array of numbers as the difference of each from the one before. `[d, n]` stands for n
 * differences of d. Set `file` in a zeroed one. */
typedef struct lw_packer {
    FILE *file;
    uint64_t last, difference, repeats;
    size_t written;
} lw_packer;

void lw_pack(lw_packer *packer, uint64_t number);
void lw_pack_finish(lw_packer *packer);

/* The same for a whole array. */
void lw_pack_all(FILE *file, const uint32_t *numbers, size_t count);

#endif
