/* Images of running processes.
 *
 * Files do not tell how a process was linked: which variant an ifunc chose, which library's
 * definition won, where thread-local variables went. A process record does. It holds no address
 * that a module was loaded at, and is given to lw_image_open() as one more file, after the modules.
 * So a distillate keeps it among its origins, and the same program can be made again. */
#ifndef LINEWISE_IMAGE_PROCESS_H
#define LINEWISE_IMAGE_PROCESS_H

#include "image/image.h"

/* A thread that is about to run a function's first instruction. */
typedef struct lw_process_view {
    const uint64_t *biases; /* for each module, what was added to its addresses */
    size_t entry_module;
    uint64_t stack_pointer, thread_pointer;
    bool (*read)(void *context, uint64_t address, void *bytes, size_t size);
    void *context;
} lw_process_view;

/* The caller frees the record's bytes. */
bool lw_image_record_process(const lw_image_file *modules, size_t count,
                             const lw_process_view *view, lw_image_file *record, lw_error *error);

/* Where the process has each region of a program that was opened with its record; 0 for one that it
 * does not have. The caller frees the array. */
uint64_t *lw_image_real_layout(const lw_program *program, const lw_process_view *view);

/* Adds to the program's notes. */
void lw_image_note(lw_program *program, const char *text);

typedef enum lw_visibility {
    LW_NOT_DEFINED, /* or the file cannot be read */
    LW_DEFINED_LOCALLY,
    LW_EXPORTED,
} lw_visibility;

/* Whether a module has some function that goes by this name. This is quicker than opening it. */
lw_visibility lw_image_visibility(const lw_image_file *module, const char *function);

/* Whether a program's function is an ifunc, so that its entry is a guess at the variant. */
bool lw_image_starts_at_ifunc(const lw_program *program);

#endif
