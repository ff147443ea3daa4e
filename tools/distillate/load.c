/* Decodes a distillate, and checks everything that distillate.h promises its readers. */
#include "distillate/decoder.h"

#include "support/bits.h"

static lw_term *take_address(lw_decoder *decoder)
{
    lw_term *term = lw_take_term(decoder);
    return lw_require(decoder, !term || term->width == 64) ? term : NULL;
}

static lw_term *take_condition(lw_decoder *decoder)
{
    lw_term *term = lw_take_term(decoder);
    return lw_require(decoder, !term || term->width == 1) ? term : NULL;
}

static bool is_symbol(lw_term *term, lw_symbol_kind kind)
{
    return term && term->op == LW_OP_SYMBOL && term->symbol->kind == kind;
}

static lw_location take_location(lw_decoder *decoder)
{
    uint64_t region = lw_take_up_to(decoder, lw_mask(64 - LW_OFFSET_BITS));
    lw_require(decoder, region < decoder->distillate->regions.count);
    return lw_location_at((uint32_t)region, lw_take_up_to(decoder, lw_mask(LW_OFFSET_BITS)));
}

static void take_region(lw_decoder *decoder)
{
    lw_region region;
    region.name = lw_take_string(decoder);
    region.size = lw_take(decoder);
    region.alignment = lw_take(decoder);
    region.fixed = lw_take_up_to(decoder, true);
    lw_require(decoder, !region.alignment || lw_is_power_of_two(region.alignment));
    LW_PUSH(decoder->distillate->regions, region);
}

static void take_origin(lw_decoder *decoder)
{
    lw_origin origin;
    origin.path = lw_take_name(decoder);
    origin.hash = lw_take(decoder);
    lw_trace object = lw_take_bytes(decoder);
    /* A copy is aligned, as a reader of ELF needs. */
    origin.object =
        object.size ? lw_arena_copy(&decoder->distillate->arena, object.bytes, object.size) : NULL;
    origin.object_size = object.size;
    LW_PUSH(decoder->distillate->origins, origin);
}

static void take_note(lw_decoder *decoder)
{
    LW_PUSH(decoder->distillate->notes, lw_take_name(decoder));
}

static void take_input(lw_decoder *decoder)
{
    lw_input input;
    input.symbol = lw_take_term(decoder);
    input.type = lw_take_type(decoder);
    input.is_parameter = lw_take_up_to(decoder, true);
    lw_require(decoder, input.symbol && input.symbol->op == LW_OP_SYMBOL);
    LW_PUSH(decoder->distillate->inputs, input);
}

/* An input symbol's index is its place among the inputs. */
static void check_inputs(lw_decoder *decoder)
{
    const lw_distillate *distillate = decoder->distillate;
    LW_EACH (term, decoder->terms) {
        if (!is_symbol(*term, LW_SYMBOL_INPUT))
            continue;
        uint32_t index = (*term)->symbol->index;
        lw_require(decoder, index < distillate->inputs.count &&
                                distillate->inputs.items[index].symbol == *term);
    }
}

static void take_global(lw_decoder *decoder)
{
    lw_distillate *distillate = decoder->distillate;
    lw_global global = {0};
    global.name = lw_take_name(decoder);
    global.kind = lw_take_kind(decoder, LW_GLOBAL_EXTERNAL);
    lw_location location = take_location(decoder);
    global.region = lw_location_region(location);
    global.offset = lw_location_offset(location);
    global.size = lw_take(decoder);
    global.type = lw_take_type(decoder);
    size_t contents = lw_take_up_to(decoder, decoder->tables.count);
    if (contents && lw_require(decoder, decoder->tables.items[contents - 1]->size == global.size))
        global.bytes = decoder->tables.items[contents - 1]->bytes;
    if (distillate->globals.count) {
        const lw_global *previous = &LW_LAST(distillate->globals);
        lw_require(decoder, lw_location_at(previous->region, previous->offset) <= location);
    }
    LW_PUSH(distillate->globals, global);
}

static void take_instruction(lw_decoder *decoder)
{
    lw_instruction instruction;
    instruction.location = take_location(decoder);
    instruction.function = lw_take_name(decoder);
    instruction.offset = lw_take(decoder);
    instruction.size = (uint32_t)lw_take_up_to(decoder, LW_LONGEST_INSTRUCTION);
    instruction.file = lw_take_string(decoder);
    instruction.line = (uint32_t)lw_take_up_to(decoder, UINT32_MAX);
    LW_PUSH(decoder->distillate->instructions, instruction);
}

static void take_access(lw_decoder *decoder)
{
    lw_access access;
    access.kind = lw_take_kind(decoder, LW_ACCESS_PREFETCH);
    access.size = (uint32_t)lw_take_up_to(decoder, LW_LARGEST_ACCESS);
    access.part = take_address(decoder);
    access.base = take_address(decoder);
    access.object = take_address(decoder);
    lw_require(decoder, access.size > 0 && access.base && access.object);
    LW_PUSH(decoder->distillate->accesses, access);
}

static void take_precondition(lw_decoder *decoder)
{
    lw_precondition precondition = {0};
    precondition.reason = lw_take_kind(decoder, LW_ASSUMPTION_COUNT - 1);
    precondition.condition = take_condition(decoder);
    lw_require(decoder, precondition.condition != NULL);
    if (lw_is_stub(precondition.reason)) {
        precondition.call.callee = take_address(decoder);
        lw_require(decoder, precondition.call.callee != NULL);
        for (unsigned i = 0; i < LW_RESULT_WORDS; i++)
            precondition.call.results[i] = take_address(decoder);
    }
    LW_PUSH(decoder->distillate->preconditions, precondition);
}

static void take_alias(lw_decoder *decoder)
{
    lw_alias alias;
    alias.bases[0] = take_address(decoder);
    alias.bases[1] = take_address(decoder);
    lw_require(decoder, alias.bases[0] && alias.bases[1]);
    LW_PUSH(decoder->distillate->aliases, alias);
}

static void take_gap(lw_decoder *decoder)
{
    LW_PUSH(decoder->distillate->gaps, lw_take_name(decoder));
}

/* A base has some of the shared bindings as its own. */
static const lw_stored_witness *take_base(lw_decoder *decoder, uint64_t shared)
{
    size_t back = lw_take_up_to(decoder, decoder->witnesses.count);
    if (!lw_require(decoder, back))
        return NULL;
    const lw_stored_witness *base = decoder->witnesses.items[decoder->witnesses.count - back];
    lw_require(decoder, base->shared < shared && shared - base->shared <= base->count);
    return base;
}

static void take_witness(lw_decoder *decoder)
{
    uint64_t shared = lw_take_up_to(decoder, UINT32_MAX);
    const lw_stored_witness *base = shared ? take_base(decoder, shared) : NULL;
    size_t count = lw_take_count(decoder);
    if (!lw_require(decoder, count <= UINT32_MAX - shared))
        return;
    lw_stored_witness *witness = lw_witness_new(&decoder->distillate->arena, base, shared, count);
    for (size_t i = 0; i < count; i++) {
        lw_term *unknown = lw_take_term(decoder);
        if (!lw_require(decoder, unknown && lw_is_unknown(unknown)) || !unknown)
            break;
        witness->bindings[i] =
            (lw_binding){unknown, lw_take_up_to(decoder, lw_mask(unknown->width))};
    }
    LW_PUSH(decoder->witnesses, witness);
}

static void take_leaf(lw_decoder *decoder, lw_node *leaf)
{
    leaf->end = lw_take_kind(decoder, LW_END_COUNT - 1);
    leaf->detail = lw_take_string(decoder);
    if (leaf->end == LW_END_UNKNOWN_TARGET)
        leaf->target = take_address(decoder);
    leaf->effects = lw_take_kind(decoder, LW_EFFECT_SYSTEM_CALL | LW_EFFECT_PRIVILEGED);
    leaf->count = lw_take(decoder);
    size_t witness = lw_take_up_to(decoder, decoder->witnesses.count);
    leaf->witness = witness ? decoder->witnesses.items[witness - 1] : NULL;
}

static void take_node(lw_decoder *decoder)
{
    lw_distillate *distillate = decoder->distillate;
    size_t index = distillate->nodes.count;
    lw_node node = {.trace = {decoder->traces.bytes, lw_take_up_to(decoder, decoder->traces.size)}};
    decoder->traces.bytes += node.trace.size;
    decoder->traces.size -= node.trace.size;
    node.condition = take_condition(decoder);
    if (node.condition)
        for (size_t side = 0; side < 2; side++)
            node.children[side] =
                (uint32_t)(index + lw_take_up_to(decoder, decoder->count - 1 - index));
    else
        take_leaf(decoder, &node);
    LW_PUSH(distillate->nodes, node);
}

/* Returns whether an instruction has run by the end, given whether one had at the start. */
static bool check_events(lw_decoder *decoder, lw_trace rest, bool running)
{
    const lw_distillate *distillate = decoder->distillate;
    const size_t counts[1 << LW_EVENT_KIND_BITS] = {
        [LW_EVENT_INSTRUCTION] = distillate->instructions.count,
        [LW_EVENT_ACCESS] = distillate->accesses.count,
        [LW_EVENT_ASSUME] = distillate->preconditions.count,
        [LW_EVENT_ALIAS] = distillate->aliases.count,
        [LW_EVENT_GAP] = distillate->gaps.count,
        /* While the repeats themselves are read, none may be referred to. */
        [LW_EVENT_REPEAT] = distillate->nodes.count ? distillate->repeats.count : 0,
    };
    for (lw_event event; rest.size;) {
        bool is_whole = lw_event_take(&rest, &event);
        decoder->newer |= is_whole && event.kind >= LW_EVENT_KIND_COUNT && !decoder->fault;
        if (!is_whole || event.index >= counts[event.kind] ||
            (!running && (event.kind == LW_EVENT_ACCESS || event.kind == LW_EVENT_GAP)))
            return lw_require(decoder, false);
        running |= event.kind == LW_EVENT_INSTRUCTION;
    }
    return running;
}

/* A term of the same width as `like`. */
static lw_term *take_like(lw_decoder *decoder, lw_term *like)
{
    lw_term *term = lw_take_term(decoder);
    lw_require(decoder, term && like && term->width == like->width);
    return term;
}

static lw_lap take_lap(lw_decoder *decoder, const lw_repeat *repeat)
{
    lw_arena *arena = &decoder->distillate->arena;
    lw_lap lap = {.condition_count = lw_take_count(decoder)};
    lap.conditions = LW_ARENA_NEW(arena, lw_term *, lap.condition_count);
    for (size_t i = 0; i < lap.condition_count; i++) {
        lap.conditions[i] = take_condition(decoder);
        lw_require(decoder, lap.conditions[i] != NULL);
    }
    lap.trace = lw_take_bytes(decoder);
    lw_require(decoder, check_events(decoder, lap.trace, false));
    lap.next = LW_ARENA_NEW(arena, lw_term *, repeat->variable_count);
    for (size_t i = 0; i < repeat->variable_count; i++)
        lap.next[i] = take_like(decoder, repeat->variables[i].symbol);
    return lap;
}

static void take_repeat(lw_decoder *decoder)
{
    lw_arena *arena = &decoder->distillate->arena;
    lw_repeat repeat;
    repeat.counter = take_address(decoder);
    repeat.bound = take_address(decoder);
    repeat.exhausted = take_condition(decoder);
    lw_require(decoder,
               is_symbol(repeat.counter, LW_SYMBOL_LOOP) && !repeat.bound == !repeat.exhausted);
    repeat.variable_count = lw_take_count(decoder);
    repeat.variables = LW_ARENA_NEW(arena, lw_loop_variable, repeat.variable_count);
    for (size_t i = 0; i < repeat.variable_count; i++) {
        lw_term *symbol = lw_take_term(decoder);
        lw_require(decoder, is_symbol(symbol, LW_SYMBOL_LOOP));
        repeat.variables[i] = (lw_loop_variable){symbol, take_like(decoder, symbol)};
    }
    repeat.lap_count = lw_take_count(decoder);
    repeat.laps = LW_ARENA_NEW(arena, lw_lap, repeat.lap_count);
    for (size_t i = 0; i < repeat.lap_count && !decoder->fault; i++)
        repeat.laps[i] = take_lap(decoder, &repeat);
    lw_require(decoder, repeat.lap_count > 0);
    LW_PUSH(decoder->distillate->repeats, repeat);
}

/* Every node but the root is the child of exactly one that comes before it. */
static void check_tree(lw_decoder *decoder)
{
    lw_node *nodes = decoder->distillate->nodes.items;
    size_t count = decoder->distillate->nodes.count;
    struct visit {
        bool reached, running;
    } *visits = LW_NEW(struct visit, count);
    visits[0].reached = true;
    bool has_path = false;
    for (size_t i = 0; i < count; i++)
        has_path |= lw_node_is_path(&nodes[i]);
    lw_require(decoder, has_path && !decoder->traces.size);
    for (size_t i = 0; i < count && lw_require(decoder, visits[i].reached); i++) {
        bool running = check_events(decoder, nodes[i].trace, visits[i].running);
        for (size_t side = 0; nodes[i].condition && side < 2; side++) {
            uint32_t child = nodes[i].children[side];
            lw_require(decoder, !visits[child].reached);
            visits[child] = (struct visit){true, running};
            nodes[child].parent = (uint32_t)i;
        }
    }
    free(visits);
}

static void take_function(lw_decoder *decoder)
{
    lw_distillate *distillate = decoder->distillate;
    distillate->function = lw_take_name(decoder);
    distillate->level = lw_take_kind(decoder, LW_LEVEL_IR);
    distillate->build_id = lw_take_name(decoder);
    distillate->stack_pointer = lw_take_term(decoder);
    lw_require(decoder, is_symbol(distillate->stack_pointer, LW_SYMBOL_STACK));
    for (size_t left = lw_take_count(decoder); left; left--)
        LW_PUSH(distillate->enabled, lw_take_name(decoder));
    distillate->coverage = lw_take_kind(decoder, LW_COVERAGE_COUNTED);
    distillate->loss = lw_take_string(decoder);
    distillate->dropped = lw_take(decoder);
}

static const struct section_reader {
    const char *complaint;
    void (*take_record)(lw_decoder *decoder);
    void (*check)(lw_decoder *decoder);
} readers[LW_SECTION_TRACES] = {
    [LW_SECTION_STRINGS] = {"bad strings", lw_define_string, NULL},
    [LW_SECTION_TYPES] = {"bad types", lw_define_type, lw_check_types},
    [LW_SECTION_TABLES] = {"bad tables", lw_define_table, NULL},
    [LW_SECTION_REGIONS] = {"bad regions", take_region, NULL},
    [LW_SECTION_TERMS] = {"bad terms", lw_define_term, NULL},
    [LW_SECTION_ORIGINS] = {"bad input files", take_origin, NULL},
    [LW_SECTION_NOTES] = {"bad notes", take_note, NULL},
    [LW_SECTION_INPUTS] = {"bad parameters", take_input, check_inputs},
    [LW_SECTION_GLOBALS] = {"bad globals", take_global, NULL},
    [LW_SECTION_INSTRUCTIONS] = {"bad instructions", take_instruction, NULL},
    [LW_SECTION_ACCESSES] = {"bad accesses", take_access, NULL},
    [LW_SECTION_PRECONDITIONS] = {"bad preconditions", take_precondition, NULL},
    [LW_SECTION_ALIASES] = {"bad aliases", take_alias, NULL},
    [LW_SECTION_GAPS] = {"bad gaps", take_gap, NULL},
    [LW_SECTION_REPEATS] = {"bad loops", take_repeat, NULL},
    [LW_SECTION_WITNESSES] = {"bad witnesses", take_witness, NULL},
    [LW_SECTION_NODES] = {"bad paths", take_node, check_tree},
    [LW_SECTION_FUNCTION] = {"bad function", take_function, NULL},
};

static bool take_section(lw_decoder *decoder, lw_section section, lw_trace contents)
{
    decoder->rest = contents;
    decoder->count = section == LW_SECTION_FUNCTION ? 1 : lw_take_count(decoder);
    for (size_t i = 0; i < decoder->count && !decoder->fault; i++)
        readers[section].take_record(decoder);
    if (lw_require(decoder, !decoder->rest.size) && readers[section].check)
        readers[section].check(decoder);
    return !decoder->fault;
}

static bool take_file(lw_distillate *distillate, const char *path, lw_error *error)
{
    lw_trace file = {distillate->file.items, distillate->file.count}, sections[LW_SECTION_COUNT];
    if (!lw_container_open(file, path, sections, error))
        return false;

    lw_decoder decoder = {.distillate = distillate, .traces = sections[LW_SECTION_TRACES]};
    lw_section section = 0;
    while (section < LW_SECTION_TRACES && take_section(&decoder, section, sections[section]))
        section++;
    free((void *)decoder.strings.items);
    free((void *)decoder.tables.items);
    free((void *)decoder.terms.items);
    free((void *)decoder.witnesses.items);

    if (decoder.newer)
        return lw_fail_newer(error, path);
    if (decoder.excess)
        return LW_FAIL(error, "%s is beyond what Linewise reads: %s", path, decoder.excess);
    return section == LW_SECTION_TRACES || lw_fail_damaged(error, path, readers[section].complaint);
}

lw_distillate *lw_distillate_load(const char *path, lw_error *error)
{
    lw_distillate *distillate = lw_distillate_new();
    if (lw_container_read(path, &distillate->file, error) && take_file(distillate, path, error))
        return distillate;
    lw_distillate_free(distillate);
    return NULL;
}

lw_distillate *lw_distillate_decode(lw_trace file, const char *path, lw_error *error)
{
    lw_distillate *distillate = lw_distillate_new();
    lw_bytes_append(&distillate->file, file);
    if (take_file(distillate, path, error))
        return distillate;
    lw_distillate_free(distillate);
    return NULL;
}
