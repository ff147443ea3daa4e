/* The source lines that a page shows. A result names its sources itself, and may come from anyone,
 * so a name alone gets no file read: the user's policy has to allow it too. */
#ifndef LINEWISE_HTML_SOURCES_H
#define LINEWISE_HTML_SOURCES_H

#include "support/arena.h"
#include "support/map.h"
#include "support/vector.h"

#include <stdbool.h>
#include <stdio.h>
#include <time.h>

/* A zeroed one allows nothing. */
typedef struct lw_source_policy {
    LW_VECTOR(char *) roots; /* the real paths of folders and files */
    time_t made;             /* when the result was: a later file may not match it */
} lw_source_policy;

/* Allows a file, or what is below a folder. False, with errno set, if it does not exist. */
bool lw_source_policy_allow(lw_source_policy *policy, const char *path);

/* The same for a folder that the user only implied, unless their whole home is in it. */
void lw_source_policy_imply(lw_source_policy *policy, const char *folder);

void lw_source_policy_free(lw_source_policy *policy);

/* Whether its name is that of C, C++ or assembly. */
bool lw_is_source_name(const char *path);

/* A zeroed one is empty. */
typedef struct lw_sources {
    LW_VECTOR(struct lw_source_file) files;
    lw_map by_name;
    size_t outside; /* once written: the files that exist, but not where the policy allows */
    lw_arena arena;
} lw_sources;

/* Asks for a line and those next to it. Without a path or a line, this does nothing. */
void lw_sources_want(lw_sources *sources, const char *path, uint32_t line);

/* An array of the files, each with its lines if the policy allows. */
void lw_sources_write_json(lw_sources *sources, const lw_source_policy *policy, FILE *file);

void lw_sources_free(lw_sources *sources);

#endif
