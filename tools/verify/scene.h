/* The state on entry that a witness stands for: one value for every register, address and byte.
 *
 * What the witness leaves open is noise, so that a path that depends on more than it says is found
 * out. The native run and the distillate's terms both take their inputs from here. */
#ifndef LINEWISE_VERIFY_SCENE_H
#define LINEWISE_VERIFY_SCENE_H

#include "distillate/distillate.h"
#include "term/walk.h"
#include "verify/space.h"
#include "verify/verify.h"
#include "x86/registers.h"

/* It lasts as long as its process, and does not move. */
typedef struct lw_scene {
    lw_native_space space;
    uint64_t *regions; /* the address of each */
    uint64_t slots[LW_X86_SLOT_COUNT];
    uint64_t entry, return_address;

    const lw_distillate *distillate;
    lw_copier copier; /* from the program's terms to the distillate's */
    lw_evaluator evaluator;
    lw_map bound; /* by a symbol's id: its place in `bindings`, from 1 */
    LW_VECTOR(lw_binding) bindings;
    uint64_t *layouts[LW_PLACEMENTS]; /* by placement */
} lw_scene;

void lw_scene_open(lw_scene *scene, const lw_distillate *distillate, lw_program *program);

/* The noise follows from `seed`. This and lw_scene_value() may set the space's `obstacle`. */
void lw_scene_set(lw_scene *scene, const lw_witness *witness, uint64_t seed);

/* Of a term of the distillate. */
static inline uint64_t lw_scene_value(lw_scene *scene, lw_term *term)
{
    return lw_evaluate(&scene->evaluator, term);
}

static inline uint64_t lw_scene_address(const lw_scene *scene, lw_location location)
{
    return scene->regions[lw_location_region(location)] + lw_location_offset(location);
}

#endif
