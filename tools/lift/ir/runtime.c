/* Stands in for the functions of the Itanium C++ ABI that throw and catch. Their own work is not in
 * the IR, so it is hidden: a path shows the constructors, destructors and handlers that run. An
 * exception is known by the address of the thrown object. */
#include "lift/ir/lower.h"

enum {
    JUST_RETURN = 1 /* an offset in any of these functions */
};

static lw_term *hidden_get(lw_ir_lowering *lowering, lw_term *address)
{
    lw_block_access(lowering->block, LW_ACCESS_HIDDEN, address, 8);
    return lw_block_load(lowering->block, 0, 64);
}

static void hidden_set(lw_ir_lowering *lowering, lw_term *address, lw_term *value)
{
    lw_block_access(lowering->block, LW_ACCESS_HIDDEN, address, 8);
    lw_block_store(lowering->block, 0, value);
}

lw_term *lw_ir_header_get(lw_ir_lowering *lowering, lw_term *exception, lw_ir_header word)
{
    return hidden_get(lowering, lw_ir_plus(lowering, exception, -UINT64_C(8) * word));
}

void lw_ir_header_set(lw_ir_lowering *lowering, lw_term *exception, lw_ir_header word,
                      lw_term *value)
{
    hidden_set(lowering, lw_ir_plus(lowering, exception, -UINT64_C(8) * word), value);
}

/* Where the innermost exception that is being handled is kept. */
static lw_term *innermost(const lw_ir_lowering *lowering)
{
    return lw_region_address(lowering->terms, &lowering->program->base,
                             lowering->program->caught_region, 0);
}

static lw_term *is_zero(const lw_ir_lowering *lowering, lw_term *value)
{
    return lw_binary_const(lowering->terms, LW_OP_EQ, value, 0);
}

/* We know nothing of one that a caller of the explored function has caught. */
static lw_term *handled_exception(lw_ir_lowering *lowering)
{
    lw_term *exception = hidden_get(lowering, innermost(lowering));
    lw_block_stop_if(lowering->block, is_zero(lowering, exception), LW_END_MISSING_CODE,
                     lowering->function->global.name);
    return exception;
}

static lw_term *argument(const lw_ir_lowering *lowering, unsigned index)
{
    return lw_ir_slot(lowering, LW_IR_SLOT_VALUES + index);
}

void lw_ir_unwind(lw_ir_lowering *lowering, lw_term *exception)
{
    lw_block_stop_if(lowering->block, is_zero(lowering, lw_ir_slot(lowering, LW_IR_SLOT_AWAITED)),
                     LW_END_EXIT, "an exception leaves the function");
    lw_block_set(lowering->block, LW_IR_SLOT_EXCEPTION, exception);
    lw_block_set(lowering->block, LW_IR_SLOT_COUNT, lw_ir_word(lowering, LW_IR_UNWINDING));
    lw_block_return(lowering->block);
}

static void allocate(lw_ir_lowering *lowering)
{
    lw_term *exception = lw_block_fresh(lowering->block, "exception", 64);
    lw_block_require(lowering->block,
                     lw_within(lowering->terms, exception, LW_ADDRESS_LOW, LW_ADDRESS_END - 1),
                     LW_ASSUME_VALID_POINTER);
    lw_ir_return(lowering, lw_ir_single(&lowering->reader, exception));
}

static void do_nothing(lw_ir_lowering *lowering)
{
    lw_ir_return(lowering, (lw_ir_value){0});
}

static void throw_new(lw_ir_lowering *lowering)
{
    lw_term *exception = argument(lowering, 0);
    lw_ir_header_set(lowering, exception, LW_IR_HEADER_TYPE, argument(lowering, 1));
    lw_ir_header_set(lowering, exception, LW_IR_HEADER_DESTRUCTOR, argument(lowering, 2));
    lw_ir_header_set(lowering, exception, LW_IR_HEADER_HANDLERS, lw_ir_word(lowering, 0));
    lw_ir_header_set(lowering, exception, LW_IR_HEADER_OUTER, lw_ir_word(lowering, 0));
    lw_ir_unwind(lowering, exception);
}

static void throw_again(lw_ir_lowering *lowering)
{
    lw_term *exception = handled_exception(lowering);
    lw_term *handlers = lw_ir_header_get(lowering, exception, LW_IR_HEADER_HANDLERS);
    lw_ir_header_set(lowering, exception, LW_IR_HEADER_HANDLERS, lw_neg(lowering->terms, handlers));
    lw_ir_unwind(lowering, exception);
}

static void give_object(lw_ir_lowering *lowering)
{
    lw_term *object = lw_ir_header_get(lowering, argument(lowering, 0), LW_IR_HEADER_CAUGHT_AS);
    lw_ir_return(lowering, lw_ir_single(&lowering->reader, object));
}

static void begin_catch(lw_ir_lowering *lowering)
{
    lw_terms *terms = lowering->terms;
    lw_term *exception = argument(lowering, 0);
    lw_term *handlers = lw_ir_header_get(lowering, exception, LW_IR_HEADER_HANDLERS);
    lw_term *outer = lw_ir_header_get(lowering, exception, LW_IR_HEADER_OUTER);
    lw_term *was_rethrown = lw_binary_const(terms, LW_OP_SLT, handlers, 0);
    lw_term *running = lw_ite(terms, was_rethrown, lw_neg(terms, handlers), handlers);
    lw_ir_header_set(lowering, exception, LW_IR_HEADER_HANDLERS, lw_ir_plus(lowering, running, 1));
    lw_ir_header_set(lowering, exception, LW_IR_HEADER_OUTER,
                     lw_ite(terms, was_rethrown, outer, hidden_get(lowering, innermost(lowering))));
    hidden_set(lowering, innermost(lowering), exception);
    give_object(lowering);
}

/* The last handler to end destroys the exception, unless it has thrown it again. */
static void end_catch(lw_ir_lowering *lowering)
{
    lw_terms *terms = lowering->terms;
    lw_term *exception = handled_exception(lowering);
    lw_term *handlers = lw_ir_header_get(lowering, exception, LW_IR_HEADER_HANDLERS);
    lw_term *outer = lw_ir_header_get(lowering, exception, LW_IR_HEADER_OUTER);
    lw_term *destructor = lw_ir_header_get(lowering, exception, LW_IR_HEADER_DESTRUCTOR);
    lw_term *left = lw_ite(terms, lw_binary_const(terms, LW_OP_SLT, handlers, 0),
                           lw_ir_plus(lowering, handlers, 1), lw_ir_plus(lowering, handlers, -1));
    lw_ir_header_set(lowering, exception, LW_IR_HEADER_HANDLERS, left);
    hidden_set(lowering, innermost(lowering),
               lw_ite(terms, is_zero(lowering, left), outer, exception));

    lw_term *destroys = lw_and(terms, lw_binary_const(terms, LW_OP_EQ, handlers, 1),
                               lw_not(terms, is_zero(lowering, destructor)));
    lw_term *nothing = lw_region_address(terms, &lowering->program->base,
                                         lowering->function->global.region, JUST_RETURN);
    lw_block_set(lowering->block, LW_IR_SLOT_VALUES, exception);
    lw_block_set(lowering->block, LW_IR_SLOT_COUNT, lw_ir_word(lowering, 1));
    lw_block_jump_to(lowering->block, lw_ite(terms, destroys, destructor, nothing));
}

static const struct lw_ir_model {
    const char *name;
    void (*lower)(lw_ir_lowering *lowering);
} models[] = {
    {"__cxa_allocate_exception", allocate},
    {"__cxa_free_exception", do_nothing},
    {"__cxa_throw", throw_new},
    {"__cxa_rethrow", throw_again},
    {"__cxa_begin_catch", begin_catch},
    {"__cxa_end_catch", end_catch},
    {"__cxa_get_exception_ptr", give_object},
};

void lw_ir_lower_model(lw_ir_lowering *lowering, uint64_t offset)
{
    (offset == JUST_RETURN ? do_nothing : lowering->function->model->lower)(lowering);
}

void lw_ir_model_runtime(lw_ir_program *program)
{
    const lw_ir_symbol *thrower = lw_ir_symbol_named(program, "__cxa_throw");
    if (!thrower || thrower->global.kind != LW_GLOBAL_EXTERNAL)
        return;
    for (size_t i = 0; i < LW_COUNT(models); i++) {
        lw_ir_symbol *symbol = lw_ir_symbol_named(program, models[i].name);
        if (symbol && symbol->global.kind == LW_GLOBAL_EXTERNAL) {
            symbol->model = &models[i];
            symbol->global.kind = LW_GLOBAL_CODE;
        }
    }
    lw_program *base = &program->base;
    lw_ir_symbol caught = {.unit = program->units.items, .is_described = true};
    caught.global = (lw_global){.name = "(caught exception)", .size = 8};
    program->throws = true;
    program->caught_region = lw_ir_add_symbol(program, caught, 8);
    LW_PUSH(base->stores,
            (lw_start_store){lw_region_address(base->terms, base, program->caught_region, 0),
                             lw_const(base->terms, 0, 64)});
    LW_PUSH(base->notes, "what the C++ runtime does to throw and catch exceptions is not listed");
}
