/* The interpreter for one run. It ends the run at whatever the processor could not repeat. */
#include "leaks/machine.h"

#include "leaks/spread.h"
#include "lift/probe.h"
#include "support/bits.h"
#include "support/hash.h"

#define STUB_HOME UINT64_C(0x280000000000)

enum {
    MOST_PAGES = 1 << 14,
    STUB_HOME_BITS = 24,
};

typedef struct leak_page {
    uint64_t number;
    uint8_t bytes[LW_PAGE_SIZE], secret[LW_PAGE_SIZE];
} page;

static lw_scene *scene_of(const leak_machine *machine)
{
    return &machine->trial->scenes[machine->run];
}

static bool is_valid(const leak_machine *machine, uint64_t address, uint64_t size)
{
    return address >= LW_ADDRESS_LOW && address < LW_ADDRESS_END - size &&
           machine->pages.count < MOST_PAGES;
}

static page *page_at(leak_machine *machine, uint64_t address)
{
    uint64_t number = address / LW_PAGE_SIZE;
    if (machine->latest && machine->latest->number == number)
        return machine->latest;
    page *found = lw_map_get_pointer(&machine->pages, number);
    if (!found) {
        found = LW_NEW(page, 1);
        found->number = number;
        for (unsigned i = 0; i < LW_PAGE_SIZE; i += sizeof(uint64_t)) {
            uint64_t word =
                lw_space_initial(&scene_of(machine)->space, number * LW_PAGE_SIZE + i, sizeof word);
            memcpy(found->bytes + i, &word, sizeof word);
        }
        lw_map_put_pointer(&machine->pages, number, found);
    }
    return machine->latest = found;
}

static leak_word load(leak_machine *machine, uint64_t address, unsigned size)
{
    leak_word word = {0};
    const page *holder = page_at(machine, address);
    unsigned offset = address % LW_PAGE_SIZE;
    if (offset + sizeof word.value <= LW_PAGE_SIZE) {
        memcpy(&word.value, holder->bytes + offset, sizeof word.value);
        memcpy(&word.secret, holder->secret + offset, sizeof word.secret);
        return (leak_word){word.value & lw_mask(8 * size), word.secret & lw_mask(8 * size)};
    }
    for (uint64_t at = address + size; at-- > address;) {
        holder = page_at(machine, at);
        word = (leak_word){word.value << 8 | holder->bytes[at % LW_PAGE_SIZE],
                           word.secret << 8 | holder->secret[at % LW_PAGE_SIZE]};
    }
    return word;
}

static void store(leak_machine *machine, uint64_t address, unsigned size, leak_word word)
{
    page *holder = NULL;
    for (uint64_t at = address; at < address + size; at++, word.value >>= 8, word.secret >>= 8) {
        if (!holder || at % LW_PAGE_SIZE == 0)
            holder = page_at(machine, at);
        holder->bytes[at % LW_PAGE_SIZE] = (uint8_t)word.value;
        holder->secret[at % LW_PAGE_SIZE] = (uint8_t)word.secret;
    }
}

static void mark(leak_machine *machine, uint64_t address, uint64_t size, uint8_t secret)
{
    for (uint64_t at = address;
         at - address < LW_MIN(size, LEAK_MOST_PUBLISHED) && is_valid(machine, at, 1); at++)
        page_at(machine, at)->secret[at % LW_PAGE_SIZE] = secret;
}

/* The bits of a register on entry that are a secret parameter's. */
static uint64_t secret_bits(const lw_policy *policy, lw_term *term)
{
    LW_EACH (datum, policy->secrets)
        if (datum->input == term)
            return lw_mask(term->width);
    if (term->op < LW_OP_ZEXT || term->op > LW_OP_CONCAT)
        return 0;
    return lw_op_compute(term->operation, secret_bits(policy, term->operands[0]),
                         term->operands[1] ? secret_bits(policy, term->operands[1]) : 0, 0);
}

static void taint(leak_machine *machine)
{
    const leak_search *search = machine->trial->search;
    const lw_policy *policy = search->policy;
    lw_scene *scene = scene_of(machine);
    for (size_t slot = 0; slot < LW_X86_SLOT_COUNT; slot++)
        machine->slots[slot].secret = secret_bits(policy, search->program->slots.items[slot]);
    LW_EACH (passed, search->program->stores)
        if (secret_bits(policy, passed->value))
            mark(machine, lw_scene_value(scene, passed->address), passed->value->width / 8U,
                 UINT8_MAX);
    for (size_t i = 0; i < policy->secrets.count; i++)
        mark(machine, machine->trial->pair->secrets[i].address,
             machine->trial->pair->secrets[i].size, UINT8_MAX);
    LW_EACH (datum, policy->publics)
        mark(machine, lw_scene_value(scene, datum->address), lw_scene_value(scene, datum->size), 0);
}

void leak_machine_open(leak_machine *machine, leak_trial *trial, unsigned run)
{
    *machine = (leak_machine){.trial = trial, .run = run};
    for (size_t slot = 0; slot < LW_X86_SLOT_COUNT; slot++)
        machine->slots[slot].value = scene_of(machine)->slots[slot];
    if (trial->taints)
        taint(machine);
}

static void show(leak_machine *machine, lw_leak_kind kind, leak_word word, uint32_t size)
{
    LW_PUSH(machine->events, {machine->instruction, machine->steps - 1, kind, size, word});
}

static void publish(leak_machine *machine, uint64_t address, uint64_t size)
{
    uint64_t hash = size;
    for (uint64_t i = 0; i < LW_MIN(size, LEAK_MOST_PUBLISHED) && is_valid(machine, address + i, 1);
         i++)
        hash = lw_hash_mix(hash, load(machine, address + i, 1).value);
    mark(machine, address, size, 0);
    if (size)
        show(machine, LW_LEAK_KIND_COUNT, (leak_word){hash, 0}, 0);
}

typedef struct call {
    const leak_machine *machine;
    uint64_t result;
} call;

static uint64_t value_in_call(void *context, lw_term *unknown, uint64_t address)
{
    const call *call = context;
    const leak_machine *machine = call->machine;
    if (unknown->op == LW_OP_READ)
        return lw_space_initial(&scene_of(machine)->space, address, unknown->width / 8U);
    if (unknown->symbol->kind != LW_SYMBOL_LOCAL)
        return lw_scene_value(scene_of(machine), unknown);
    const uint32_t *arguments = machine->trial->search->program->convention->arguments;
    return unknown->symbol->index == LW_STUB_RESULT
               ? call->result
               : machine->slots[arguments[unknown->symbol->index]].value;
}

static uint64_t in_call(call call, lw_term *term)
{
    lw_evaluator evaluator = {.unknown = value_in_call, .context = &call};
    uint64_t value = lw_evaluate(&evaluator, term);
    lw_evaluator_free(&evaluator);
    return value;
}

/* A result that the pair leaves open is memory of its own. */
static uint64_t any_result(leak_machine *machine, size_t stub)
{
    LW_EXTEND(machine->stub_calls, stub + 1);
    uint32_t number = machine->stub_calls.items[stub]++;
    lw_term *symbol = leak_stub_result(machine->trial->search, stub, number);
    if (lw_map_get(&scene_of(machine)->bound, symbol->id))
        return lw_scene_value(scene_of(machine), symbol);
    return STUB_HOME + ((stub << 12 | number) << STUB_HOME_BITS);
}

static bool call_stub(leak_machine *machine, size_t index)
{
    const leak_search *search = machine->trial->search;
    const lw_stand_in *stub = &search->codes.library.guidance->stubs.items[index];
    call call = {machine, stub->kind == LW_STUB_ANY ? any_result(machine, index) : 0};
    if (stub->kind == LW_STUB_VALUE)
        call.result = in_call(call, stub->term);
    else if (stub->kind == LW_STUB_NO_RETURN || (stub->term && !in_call(call, stub->term)))
        return false;
    bool has_result = stub->kind != LW_STUB_NOTHING;
    LW_PUSH(machine->trial->stub_calls[machine->run], {machine->steps, call.result, has_result});
    LW_EACH (place, search->program->convention->results)
        if (has_result)
            machine->slots[place->slot] =
                (leak_word){lw_is_first_word(place->word) ? call.result : 0, 0};
    return true;
}

static lw_location location_of(const leak_machine *machine, uint64_t address)
{
    lw_scene *scene = scene_of(machine);
    const lw_library *library = &machine->trial->search->codes.library;
    for (size_t i = 0; i < library->guidance->stubs.count; i++) {
        lw_term *pointer = library->guidance->stubs.items[i].pointer;
        if (pointer && lw_scene_value(scene, pointer) == address)
            return lw_library_stub_location(library, i);
    }
    lw_location location;
    return address != scene->return_address && address >= LW_ADDRESS_LOW &&
                   lw_space_locate(&scene->space, address, &location)
               ? location
               : LW_NOWHERE;
}

static leak_bits bits_of(leak_word word)
{
    return (leak_bits){word.value | word.secret, word.value & ~word.secret, word.secret};
}

static inline leak_word compute(lw_operation operation, leak_word a, leak_word b, leak_word c)
{
    leak_word result = {lw_op_compute(operation, a.value, b.value, c.value), 0};
    if (a.secret | b.secret | c.secret)
        result.secret =
            leak_spread(operation, (leak_bits[]){bits_of(a), bits_of(b), bits_of(c)}).secret;
    return result;
}

static leak_word plus(leak_word a, uint64_t constant, unsigned width)
{
    return (leak_word){
        (a.value + constant) & lw_mask(width),
        a.secret ? leak_spread_sum(bits_of(a), leak_bits_exactly(constant), width).secret : 0};
}

static inline leak_word *place_of(leak_machine *machine, lw_operand operand)
{
    leak_word *bank =
        lw_operand_bank(operand) == LW_BANK_SLOT ? machine->slots : machine->temporaries.items;
    return &bank[lw_operand_index(operand)];
}

static inline leak_word get(leak_machine *machine, const lw_block *block, lw_operand operand)
{
    return lw_operand_bank(operand) == LW_BANK_CONSTANT
               ? (leak_word){block->constants[lw_operand_index(operand)].constant, 0}
               : *place_of(machine, operand);
}

/* Sets `*address` to 0 if the guard is false. False if the access faults. */
static bool begin_access(leak_machine *machine, const lw_uop *uop, leak_word guard,
                         leak_word *address)
{
    lw_access_kind kind = uop->operation.immediate;
    *address = guard.value ? plus(*address, uop->value, 64) : (leak_word){0};
    address->secret |= -guard.secret;
    if (kind != LW_ACCESS_HIDDEN)
        show(machine, LW_LEAK_ADDRESS, *address, uop->size);
    return !guard.value || kind == LW_ACCESS_PREFETCH ||
           is_valid(machine, address->value, uop->size);
}

static lw_location leave(leak_machine *machine, const lw_uop *uop, leak_word operand)
{
    if (uop->operation.op == LW_UOP_JUMP)
        return uop->location;
    lw_location target = uop->operation.op == LW_UOP_BRANCH ? uop[!operand.value].location
                                                            : location_of(machine, operand.value);
    show(machine, LW_LEAK_BRANCH, (leak_word){target, -(uint64_t)(operand.secret != 0)}, 0);
    return target;
}

lw_location leak_machine_run(leak_machine *machine, const lw_block *block)
{
    LW_RESERVE(machine->temporaries, block->temporary_count);
    machine->events.count = 0;
    leak_word address = {0};
    for (const lw_uop *uop = block->uops;; uop++) {
        leak_word a = get(machine, block, uop->a), result;
        unsigned width = uop->operation.width;
        switch (uop->operation.op) {
        case LW_UOP_INSTRUCTION:
            machine->instruction = uop->location;
            machine->steps++;
            continue;
        case LW_UOP_ACCESS:
            address = a;
            if (!begin_access(machine, uop, get(machine, block, uop->b), &address))
                return LW_NOWHERE;
            continue;
        case LW_UOP_STORE:
            if (address.value)
                store(machine, address.value + uop->value, width / 8, a);
            continue;
        case LW_UOP_PROBE:
            if (uop->operation.immediate == LW_PROBE_PUBLIC)
                publish(machine, a.value, get(machine, block, uop->b).value);
            else
                show(machine, LW_LEAK_DIVISION, a, 0);
            continue;
        case LW_UOP_STUB:
            if (!call_stub(machine, uop->value))
                return LW_NOWHERE;
            continue;
        case LW_UOP_REQUIRE:
        case LW_UOP_STOP_IF:
            if (a.value == (uop->operation.op == LW_UOP_STOP_IF))
                return LW_NOWHERE;
            continue;
        case LW_UOP_EFFECT:
        case LW_UOP_FRAME:
            continue;
        case LW_UOP_JUMP:
        case LW_UOP_BRANCH:
        case LW_UOP_JUMP_TO:
            return leave(machine, uop, a);
        case LW_UOP_MOVE:
            result = a;
            break;
        case LW_UOP_ADD_CONST:
            result = plus(a, uop->value, width);
            break;
        case LW_UOP_REGION:
            result = (leak_word){scene_of(machine)->regions[uop->value], 0};
            break;
        case LW_UOP_FRESH:
            result = (leak_word){0};
            break;
        case LW_UOP_LOAD:
            result = address.value ? load(machine, address.value + uop->value, width / 8)
                                   : (leak_word){0};
            result.secret |= address.secret ? lw_mask(width) : 0;
            break;
        case LW_OP_LOOKUP:
            result = (leak_word){lw_table_read(uop->table, a.value, width),
                                 a.secret ? lw_mask(width) : 0};
            break;
        default:
            result = compute(uop->operation, a, get(machine, block, uop->b),
                             get(machine, block, uop->c));
        }
        *place_of(machine, uop->result) = result;
    }
}
