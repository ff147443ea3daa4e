/* An object drawn as cache lines: what is in each byte, and who touches it. The terminal and the
 * page draw the same map. */
#ifndef LINEWISE_SHOW_MAP_H
#define LINEWISE_SHOW_MAP_H

#include "show/page.h"

/* Each is the character that stands for it. Where marks overlap, a write shows. */
typedef enum lw_mark_kind {
    LW_MARK_READ = 'r',
    LW_MARK_WRITE = 'w',
    LW_MARK_TOUCH = 'x', /* either */
} lw_mark_kind;

typedef struct lw_mark {
    int64_t offset;
    uint64_t size;
    lw_mark_kind kind;
} lw_mark;

/* A member or a field, or without a name a hole. A later one is drawn over an earlier one. */
typedef struct lw_cell {
    int64_t offset;
    uint64_t size;
    const char *name;
} lw_cell;

/* The bytes that one path or thread touches, or all of them. */
typedef struct lw_map_lane {
    const char *name, *remark; /* the second may be NULL */
    LW_VECTOR(lw_mark) marks;
} lw_map_lane;

/* It starts zeroed, and borrows its strings unless they are in its arena. */
typedef struct lw_line_map {
    const char *title; /* may be NULL */
    int64_t origin;    /* the offset in the object at which the first line starts */
    bool is_numbered;  /* that line is the object's line 0 */
    LW_VECTOR(lw_cell) cells;
    LW_VECTOR(lw_map_lane) lanes;
    lw_arena arena;
} lw_line_map;

typedef LW_VECTOR(lw_line_map) lw_line_maps;

void lw_line_map_free(lw_line_map *map);

/* The lines in which a mark starts or ends. */
void lw_line_map_write_text(const lw_line_map *map, const lw_page *page);

/* These free the maps. The first puts an empty line before each; the second writes an array. */
void lw_line_maps_write_text(lw_line_maps maps, const lw_page *page);
void lw_line_maps_write_json(lw_line_maps maps, FILE *file);

#endif
