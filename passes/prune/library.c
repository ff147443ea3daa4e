/* Calls that leave the inputs. What we know nothing of may do anything to all that it can reach.
 * For the rest there are *effects*: a word for the result, and one for each argument, of which the
 * last is for any more.
 *
 *   result     n a number    o a pointer of the library's    = the first argument
 *              i a pointer into the first argument, or null
 *              0, 1, 2: that argument or null; or if it was null, a pointer of the library's
 *   argument   - is only read                      x escapes
 *              w has numbers written to it         o the same, or pointers of the library's
 *              s is sent to a descriptor           r receives from one
 *              v is an `iovec` that receives text  m the same, for a `msghdr`
 *              k is kept with an event             e receives events
 *              p has a pointer into the first argument written to it
 *
 * A letter may be followed by the size, by `#` and the argument that gives it, or by `*` and the
 * first of two whose product does. */
#include "prune/model.h"

#include "bridge/calls.h"
#include "bridge/rewrite.h"
#include "ir/recorded.h"
#include "support/text.h"

#include <ctype.h>

static size_t length_without(const char *name, size_t length, const char *suffix)
{
    size_t size = strlen(suffix);
    return length > size && memcmp(name + length - size, suffix, size) == 0 ? length - size
                                                                            : length;
}

static bool is_among(const char *name, size_t length, const char *names)
{
    for (size_t size; *names; names += size + (names[size] == ' ')) {
        size = strcspn(names, " ");
        bool is_prefix = names[size - 1] == '*';
        if ((is_prefix || size == length) && strncmp(name, names, size - is_prefix) == 0)
            return true;
    }
    return false;
}

const pr_model *pr_find_model(LLVMValueRef function)
{
    static const pr_model *const families[] = {pr_memory_models, pr_string_models, pr_file_models,
                                               pr_system_models};
    const char *name = lw_ir_name_of(function);
    if (lw_starts_with(name, "__isoc") && strchr(name + 2, '_'))
        name = strchr(name + 2, '_') + 1;
    size_t length = strlen(name);
    if (lw_is_in_c_library(name)) /* another library's write64() is no write() */
        length = length_without(name, length_without(name, length, "64"), "_unlocked");
    for (size_t i = 0; i < LW_COUNT(families); i++)
        for (const pr_model *model = families[i]; model->names; model++)
            if (is_among(name, length, model->names))
                return model;
    return NULL;
}

/* A word may be an address, as those from getauxval() and syscall() are. */
static pr_value result_from_outside(pr_machine *machine)
{
    const pr_op *op = machine->op;
    return op->width == 64 || !op->width ? pr_outside(machine->job) : pr_any_result(op);
}

pr_value pr_run_foreign(pr_machine *machine, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        pr_escape(machine, pr_operand(machine, i));
    return result_from_outside(machine);
}

uint32_t pr_size_operand(const pr_machine *machine, unsigned index)
{
    uint64_t size;
    return pr_known_operand(machine, index, &size) ? LW_MIN(size, PR_ENDLESS) : PR_ENDLESS;
}

static void overwrite(pr_machine *machine, pr_value start, uint32_t size, pr_set *pointers)
{
    if (size)
        pr_may_store(
            machine, start,
            (pr_cell){{.size = size},
                      {UINT64_MAX, UINT64_MAX, size < PR_LEAST_ADDRESS ? NULL : pointers}});
}

/* A program that sends itself pointers knows their size. Anything else is taken for text. */
static void hand_to_kernel(pr_machine *machine, uint32_t channel, pr_value start, uint32_t size)
{
    pr_value pointers = size == PR_ENDLESS ? (pr_value){0} : pr_pointers_in(machine, start, size);
    if (pointers.set && machine->state)
        machine->obstacle = "the system is given a pointer to keep";
    else if (pointers.set)
        pr_store_in_summary(machine->job, channel, (pr_cell){{.size = 8}, pointers});
}

static void take_from_kernel(pr_machine *machine, uint32_t channel, pr_value start, uint32_t size)
{
    overwrite(machine, start, size,
              pr_load(machine, pr_pointer(&machine->job->sets, channel, 0), 8, NULL).set);
}

/* The pointer at an offset into each of an array of structs. */
static pr_value field_of(pr_machine *machine, pr_value array, int64_t offset, uint64_t stride)
{
    return pr_load(machine, pr_raised(&machine->job->sets, array, offset, stride), 8, NULL);
}

static void receive_message(pr_machine *machine, pr_value message)
{
    const int64_t name = 0, vector = 16, control = 32, size = 56;
    overwrite(machine, field_of(machine, field_of(machine, message, vector, 0), 0, 16), PR_ENDLESS,
              NULL);
    overwrite(machine, field_of(machine, message, name, 0), PR_ENDLESS, NULL);
    overwrite(machine, field_of(machine, message, control, 0), PR_ENDLESS, NULL);
    overwrite(machine, message, size, NULL);
}

static void affect(pr_machine *machine, char effect, pr_value pointer, uint32_t size)
{
    switch (effect) {
    case 'x':
        pr_escape(machine, pointer);
        break;
    case 'w':
    case 'o':
        overwrite(machine, pointer, size, effect == 'o' ? pr_outside(machine->job).set : NULL);
        break;
    case 'p':
        overwrite(machine, pointer, 8,
                  pr_raised(&machine->job->sets, pr_operand(machine, 0), 0, 1).set);
        break;
    case 's':
    case 'k':
        hand_to_kernel(machine, effect == 's' ? PR_SENT : PR_WATCHED, pointer, size);
        break;
    case 'r':
    case 'e':
        take_from_kernel(machine, effect == 'r' ? PR_SENT : PR_WATCHED, pointer, size);
        break;
    case 'v':
        overwrite(machine, field_of(machine, pointer, 0, 16), PR_ENDLESS, NULL);
        break;
    case 'm':
        receive_message(machine, pointer);
        break;
    }
}

/* Whatever is done to a known file that we do not follow, its position is no longer known. */
static void lose_streams(pr_machine *machine, pr_value value)
{
    PR_EACH_TARGET (target, value.set)
        if (pr_object_at(machine->job, target->object)->kind == PR_STREAM)
            pr_escape(machine, pr_pointer(&machine->job->sets, target->object, 0));
}

static uint32_t size_after(const pr_machine *machine, const char *letter)
{
    if (letter[1] != '#' && letter[1] != '*')
        return isdigit(letter[1]) ? strtoul(letter + 1, NULL, 10) : PR_ENDLESS;
    unsigned operand = letter[2] - '0';
    uint64_t count = letter[1] == '*' ? pr_size_operand(machine, operand + 1) : 1;
    return LW_MIN(count * pr_size_operand(machine, operand), PR_ENDLESS);
}

static pr_value apply_effects(pr_machine *machine, const char *effects)
{
    const char *word = effects;
    for (unsigned i = 0; i + 1 < machine->op->count; i++) {
        word = strchr(word, ' ') ? strchr(word, ' ') + 1 : word;
        lose_streams(machine, pr_operand(machine, i));
        affect(machine, *word, pr_operand(machine, i), size_after(machine, word));
    }
    if (isdigit(*effects)) {
        pr_value given = pr_operand(machine, *effects - '0');
        return pr_join(&machine->job->sets, given,
                       pr_has_number(given) ? pr_outside(machine->job) : pr_number(0, 64));
    }
    if (*effects == 'i')
        return pr_join(&machine->job->sets, pr_number(0, 64),
                       pr_raised(&machine->job->sets, pr_operand(machine, 0), 0, 1));
    return *effects == '='   ? pr_operand(machine, 0)
           : *effects == 'o' ? pr_outside(machine->job)
                             : pr_any_result(machine->op);
}

static bool has_all_arguments(const pr_machine *machine, const pr_model *model)
{
    unsigned words = 0;
    for (const char *next = model->effects; (next = strchr(next, ' ')); next++)
        words++;
    return machine->op->count + !model->apply > words; /* the callee is an operand too */
}

static bool may_not_come_back(const pr_machine *machine)
{
    static const char *const places[] = {"setjmp", "_setjmp", "sigsetjmp", "__sigsetjmp"};
    for (size_t i = 0; i < LW_COUNT(places); i++)
        if (LLVMGetNamedFunction(machine->job->module, places[i]))
            return true;
    return !lw_llvm_has_call_attribute(machine->op->origin, "nounwind");
}

/* LLVM knows many more of the library's functions, if not so well. One that only reads an argument,
 * such as a struct that is passed by value, may still keep the pointers in it. */
static pr_value call_unknown(pr_machine *machine)
{
    if (machine->state && machine->job->is_rerun && may_not_come_back(machine))
        machine->obstacle = "set-up may be left by an exception or a jump";
    for (unsigned i = 0; i + 1 < machine->op->count; i++) {
        lw_llvm_effects effects = lw_llvm_argument_effects(machine->op->origin, i);
        pr_value argument = pr_operand(machine, i);
        lose_streams(machine, argument);
        if (effects.captures || effects.writes)
            pr_escape(machine, argument);
        else if (effects.reads)
            pr_escape(machine, pr_pointers_in(machine, argument, PR_ENDLESS));
    }
    return result_from_outside(machine);
}

static bool has_counting_conversion(LLVMValueRef constant)
{
    size_t size = 0;
    const char *text = LLVMIsAConstantDataArray(constant) && LLVMIsConstantString(constant)
                           ? LLVMGetAsString(constant, &size)
                           : NULL;
    bool is_in_conversion = false;
    for (size_t i = 0; i < size; i++) {
        if (is_in_conversion && text[i] == 'n')
            return true;
        is_in_conversion =
            text[i] == '%' || (is_in_conversion && text[i] && strchr("0123456789$hljzt", text[i]));
    }
    return false;
}

/* With %n, printf() and its kin write through their arguments. */
static bool may_count_output(const pr_machine *machine, const pr_function *callee)
{
    if (!strstr(lw_ir_name_of(callee->origin), "printf"))
        return false;
    for (unsigned i = 0; i + 1 < machine->op->count; i++)
        PR_EACH_TARGET (target, pr_operand(machine, i).set) {
            const pr_object *object = pr_object_at(machine->job, target->object);
            if (object->kind == PR_CONSTANT &&
                has_counting_conversion(LLVMGetInitializer(object->origin)))
                return true;
        }
    return false;
}

bool pr_reads_far(const pr_function *callee)
{
    return callee && callee->model && strpbrk(callee->model->effects, "revm");
}

pr_value pr_call_outside(pr_machine *machine, const pr_function *callee)
{
    const pr_model *model = callee ? callee->model : NULL;
    pr_value result = {0};
    if (!model || !has_all_arguments(machine, model) || may_count_output(machine, callee))
        result = call_unknown(machine);
    else if (!model->apply || !model->apply(machine, model->variant, &result))
        result = apply_effects(machine, model->effects);
    uint64_t mask = lw_mask(machine->op->width ? machine->op->width : 64);
    return (pr_value){result.zeros & mask, result.ones & mask, result.set};
}
