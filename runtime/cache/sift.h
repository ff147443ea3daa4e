/* The quick way through the levels that today's processors have. Private to the model. */
#ifndef LINEWISE_RUNTIME_CACHE_SIFT_H
#define LINEWISE_RUNTIME_CACHE_SIFT_H

#include "model.h"

enum {
    LW_SIFTED_LINE_SIZE = 64
};

/* Takes requests through one level, under LRU and with lines of that size, and
 * sets `hits[i]` to 0 if request i misses. Returns false, and does nothing, if the level's shape or
 * the host does not suit. */
bool lw_sift_level(const lw_cache_level *level, const lw_cache_request *requests, size_t count,
                   uint8_t *hits);

#endif
