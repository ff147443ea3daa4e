/* The quick way through the first levels that today's processors have. Private to the model. */
#ifndef LINEWISE_RUNTIME_CACHE_SIFT_H
#define LINEWISE_RUNTIME_CACHE_SIFT_H

#include "model.h"

/* Takes requests through L1d alone, and returns the first that it cannot. Those that miss are
 * copied to `*missed`, which moves on. The levels behind cannot affect L1d, so they can wait. */
lw_cache_request *lw_sift_first_level(lw_cache *cache, lw_cache_request *next,
                                      const lw_cache_request *end, lw_cache_request **missed);

#endif
