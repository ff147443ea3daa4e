/* Memory that is not the program's heap, which must stay as it would be without us. Nothing here
 * changes errno. */
#ifndef LINEWISE_RUNTIME_SUPPORT_PAGES_H
#define LINEWISE_RUNTIME_SUPPORT_PAGES_H

#include <stddef.h>

/* Zeroed memory that costs nothing until it is touched, or NULL. */
void *lw_reserve_pages(size_t size);

/* The same in huge pages, if the system has them, for a table that is used all over. It is never
 * freed. */
void *lw_reserve_huge_pages(size_t size);

/* Points `*link` at such memory, unless another thread is first. Returns what it points at. */
void *lw_install_pages(void **link, size_t size);

/* Makes whole pages of private memory zero and free again. */
void lw_clear_pages(void *pages, size_t size);

#endif
