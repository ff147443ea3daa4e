/* What a whole program starts with: its globals, its arguments and its environment. Calls into the
 * C library stay. We only predict what they give, and the residual code checks that. */
#include "specialize/model.h"

#include "ir/recorded.h"
#include "specialize/surroundings.h"

#include <ctype.h>
#include <getopt.h>

/* Any code of the program's that can be reached from outside may have run, or still be running. */
static bool has_other_entries(const pe_job *job)
{
    for (LLVMValueRef next = NULL; (next = lw_ir_global_after(job->module, next));)
        if (lw_is_used_outside(next, job->root->origin))
            return true;
    return false;
}

void pe_know_globals(pe_job *job)
{
    job->doubts_globals = job->request->configuration.is_exclusive && has_other_entries(job);
    for (LLVMValueRef next = LLVMGetFirstGlobal(job->module); next;
         next = LLVMGetNextGlobal(next)) {
        if (LLVMIsThreadLocal(next) || LLVMGetLinkage(next) == LLVMAppendingLinkage)
            continue;
        uint32_t object = pe_global_object(job, next);
        if (pe_object_at(job, object)->kind == PE_GLOBAL && LLVMGetInitializer(next))
            pe_presume(job, object, LLVMGetInitializer(next));
    }
    LLVMValueRef index = LLVMGetNamedGlobal(job->module, "optind");
    LLVMValueRef argument = LLVMGetNamedGlobal(job->module, "optarg");
    if (index && LLVMIsDeclaration(index))
        pe_know_global(job, index, LLVMConstInt(LLVMInt32TypeInContext(job->context), 1, false));
    if (argument && LLVMIsDeclaration(argument))
        pe_know_global(job, argument, LLVMConstNull(LLVMTypeOf(argument)));
}

static LLVMValueRef string_constant(const pe_job *job, const char *text)
{
    return LLVMConstStringInContext2(job->context, text, strlen(text), false);
}

/* Unless the program calls `main` itself, the kernel has put each of these in a place of its own.
 */
static uint32_t add_argument_object(pe_job *job, pe_object model, LLVMValueRef contents)
{
    model.kind = PE_PARAMETER;
    model.size = LLVMABISizeOfType(job->layout, LLVMTypeOf(contents));
    if (LLVMGetFirstUse(job->root->origin) || !job->request->configuration.is_of_program)
        model.alias_class = PE_GLOBALS + job->objects.count;
    uint32_t object = pe_add_object(job, model);
    pe_presume(job, object, contents);
    LW_PUSH(job->passed, object);
    return object;
}

static pe_page *own_first_page(pe_job *job, uint64_t offset)
{
    pe_page **page = &pe_object_at(job, job->argv)->presumption->pages[offset / PE_PAGE];
    if (*page == &pe_presumed_zero_page)
        *page = lw_arena_copy(&job->arena, &pe_zero_page, sizeof pe_zero_page);
    return *page;
}

/* The strings are the objects that follow `argv`. A program runs under many names, so the first is
 * not known. */
pe_value pe_know_arguments(pe_job *job, LLVMValueRef parameter)
{
    const lw_configuration *configuration = &job->request->configuration;
    LLVMTypeRef type = LLVMArrayType2(LLVMTypeOf(parameter), configuration->arguments.count + 1);
    job->argv = add_argument_object(job, (pe_object){.origin = parameter, .is_precious = true},
                                    LLVMConstNull(type));
    pe_drop_bytes(own_first_page(job, 0), lw_mask(8));
    for (size_t i = 1; i < configuration->arguments.count; i++) {
        pe_object model = {.origin = parameter, .has_slot = true};
        model.name = lw_arena_format(&job->arena, "argv[%zu]", i);
        uint32_t string = add_argument_object(
            job, model, string_constant(job, configuration->arguments.items[i]));
        pe_page *page = own_first_page(job, 8 * i);
        pe_page_put(page, 8 * i % PE_PAGE, 8, pe_address(string, 0));
        page->dirty = 0;
    }
    return pe_address(job->argv, 0);
}

pe_value pe_argument_place(const pe_job *job, uint32_t string)
{
    return pe_address(job->argv, 8 * (uint64_t)(string - job->argv));
}

void pe_bind_arguments(pe_job *job)
{
    for (uint32_t i = 1; i < job->request->configuration.arguments.count; i++)
        pe_add_step(
            job, PE_STEP_BIND_LOADED,
            (pe_value[]){pe_address(job->argv + i, 0), pe_argument_place(job, job->argv + i)}, 2);
}

static const char *declared_variable(pe_job *job)
{
    pe_text name = {0};
    const char *found = NULL;
    if (job->request->configuration.environment.count &&
        pe_read_string(job, pe_operand(job, 0), UINT64_MAX, &name))
        found = lw_declared_variable(&job->request->configuration, name.items);
    free(name.items);
    return found;
}

/* A variable's name lasts as long as the job, since objects are found by it. */
static const char *name_of_variable(pe_job *job, const char *entry)
{
    const char **name = (const char **)lw_map_at(&job->variable_names, (uintptr_t)entry);
    if (!*name)
        *name = lw_arena_format(&job->arena, "$%.*s", (int)strcspn(entry, "="), entry);
    return *name;
}

static bool get_variable(pe_job *job, unsigned variant)
{
    (void)variant;
    const char *entry = job->machine.is_generic ? NULL : declared_variable(job);
    if (!entry)
        return false;
    const char *name = name_of_variable(job, entry), *equals = strchr(entry, '=');
    if (!equals) {
        pe_keep_and_check(job, PE_STEP_IS, pe_number(0), name);
        return pe_give(job, pe_number(0));
    }
    pe_value value = pe_add_foreign(job, name, string_constant(job, equals + 1));
    pe_keep_and_check(job, PE_STEP_IS_TEXT, value, name);
    pe_take_foreign(job, value);
    return true;
}

static pe_value library_variable(pe_job *job, const char *name)
{
    LLVMValueRef global = LLVMGetNamedGlobal(job->module, name);
    return global ? pe_address(pe_global_object(job, global), 0) : pe_number(0);
}

/* What getopt() will do with an option that is a word of its own. */
typedef struct prediction {
    int result;
    pe_value argument;
    uint64_t index;
    bool is_long;
    uint64_t row;       /* in the table of long options */
    pe_value flag, set; /* where that has a number stored, or null; and the number */
} prediction;

/* The offsets in a `struct option`. */
enum {
    OPTION_ARGUMENT = 8,
    OPTION_FLAG = 16,
    OPTION_VALUE = 24,
    OPTION_SIZE = 32,
};

/* By its whole name. */
static bool find_long_option(pe_job *job, const char *name, size_t length, uint64_t *row)
{
    for (*row = 0;; ++*row) {
        pe_value place;
        pe_text text = {0};
        bool exists = pe_read(job, pe_moved(pe_operand(job, 3), *row * OPTION_SIZE), 8, &place) &&
                      pe_read_string(job, place, UINT64_MAX, &text);
        bool matches = exists && text.count == length && memcmp(text.items, name, length) == 0;
        free(text.items);
        if (matches || !exists)
            return matches;
    }
}

static bool take_argument(pe_job *job, prediction *next)
{
    uint64_t place = next->index++;
    return place < pe_operand(job, 0).bits &&
           pe_read(job, pe_moved(pe_operand(job, 1), 8 * place), 8, &next->argument);
}

static bool predict_long_option(pe_job *job, pe_value name, prediction *next)
{
    pe_text text = {0};
    bool is_known = pe_read_string(job, name, UINT64_MAX, &text);
    size_t length = is_known ? strcspn(text.items, "=") : 0;
    next->is_long = length && job->machine.op->operands.count > 3 &&
                    find_long_option(job, text.items, length, &next->row);
    free(text.items);
    next->index++;
    if (!next->is_long)
        return is_known && !text.count; /* `--` ends the options */
    pe_value row = pe_moved(pe_operand(job, 3), next->row * OPTION_SIZE), takes;
    if (!pe_read(job, pe_moved(row, OPTION_ARGUMENT), 4, &takes) ||
        !pe_read(job, pe_moved(row, OPTION_FLAG), 8, &next->flag) ||
        !pe_read(job, pe_moved(row, OPTION_VALUE), 4, &next->set))
        return false;
    next->result = next->flag.object ? 0 : (int)next->set.bits;
    if (length == text.count)
        return takes.bits != required_argument || take_argument(job, next);
    next->argument = pe_moved(name, length + 1);
    return takes.bits != no_argument;
}

static bool predict_option(pe_job *job, const char *letters, prediction *next)
{
    pe_value words = pe_operand(job, 1), word;
    uint64_t count = pe_operand(job, 0).bits;
    uint8_t dash, letter, after;
    next->result = -1;
    if (next->index >= count)
        return true;
    if (!pe_read(job, pe_moved(words, 8 * next->index), 8, &word) ||
        !pe_read_byte(job, word, 0, &dash))
        return false;
    if (dash != '-')
        return next->index + 1 == count;
    if (!pe_read_byte(job, word, 1, &letter))
        return false;
    if (letter == '-')
        return predict_long_option(job, pe_moved(word, 2), next);
    if (!isalnum(letter) || !strchr(letters, letter) || !pe_read_byte(job, word, 2, &after))
        return false;
    const char *rule = strchr(letters, letter);
    *next =
        (prediction){letter, after ? pe_moved(word, 2) : pe_number(0), .index = next->index + 1};
    if (rule[1] != ':' || after || rule[2] == ':')
        return rule[1] == ':' || !after;
    return take_argument(job, next);
}

/* Where a program never names `optind`, we count the options in an object of our own. */
static pe_value option_counter(pe_job *job)
{
    pe_value index = library_variable(job, "optind");
    if (index.object)
        return index;
    pe_object model = {
        .size = 4, .kind = PE_GLOBAL, .origin = job->root->origin, .is_precious = true};
    return pe_address(pe_named_object(job, job, 0, model), 0);
}

static void forget_library_state(pe_job *job)
{
    static const char *const names[] = {"optind", "optarg", "optopt", "opterr"};
    for (size_t i = 0; i < LW_COUNT(names); i++) {
        pe_value variable = library_variable(job, names[i]);
        if (variable.object && pe_object_at(job, variable.object)->kind == PE_GLOBAL) {
            pe_flush_object(job, variable.object);
            pe_forget(job, variable.object);
        }
    }
}

static bool get_option(pe_job *job, unsigned variant)
{
    (void)variant;
    if (job->machine.is_generic || !job->argv || !pe_is_number(pe_operand(job, 0)))
        return false;
    pe_value counter = option_counter(job), index = pe_number(1);
    if (pe_object_at(job, counter.object)->contents && !pe_peek(job, counter, 4, &index))
        return false;
    pe_text letters = {0};
    prediction next = {.index = index.bits};
    bool is_predicted = pe_read_string(job, pe_operand(job, 2), UINT64_MAX, &letters) &&
                        predict_option(job, letters.items, &next);
    free(letters.items);
    if (!is_predicted)
        return false;
    forget_library_state(job);
    if (next.flag.object)
        pe_before_write(job, next.flag, 4);
    const char *what = "its command line";
    /* The guard on entry has seen every word, and these are not ones that getopt() reorders. */
    job->machine.spared = job->request->configuration.is_exclusive ? job->argv : 0;
    pe_keep_and_check(job, PE_STEP_IS, pe_number((uint32_t)next.result), what);
    pe_predict(job, counter, 4, pe_number(next.index));
    if (next.flag.object)
        pe_expect(job, next.flag, 4, next.set, what);
    if (next.is_long)
        pe_expect(job, pe_operand(job, 4), 4, pe_number(next.row), what);
    if (next.argument.object || next.is_long)
        pe_expect(job, library_variable(job, "optarg"), 8, next.argument, what);
    if (library_variable(job, "optind").object)
        pe_expect(job, counter, 4, pe_number(next.index), what);
    return pe_give(job, pe_number((uint32_t)next.result));
}

enum {
    CHARACTERS = 384, /* from -128 */
    /* The variants. */
    CLASSES = 0,
    LOWER,
    UPPER,
};

/* As the "C" locale has it. */
static uint64_t table_entry(unsigned variant, int character)
{
    if (variant == CLASSES)
        return character >= 0 && character < 128 ? (*__ctype_b_loc())[character] : 0;
    int changed = variant == LOWER ? tolower(character) : toupper(character);
    return (uint32_t)(character >= 0 && character < 128 ? changed : character);
}

/* <ctype.h> looks characters up in a table that depends on the locale, through a pointer that this
 * call gives the address of. Each entry is predicted, and checked when it is used. */
static bool find_character_table(pe_job *job, unsigned variant)
{
    const lw_configuration *configuration = &job->request->configuration;
    if (job->machine.is_generic || !(configuration->is_of_program || configuration->files.count))
        return false;
    unsigned size = variant == CLASSES ? 2 : 4;
    pe_object model = {.size = 8, .kind = PE_PARAMETER, .origin = job->machine.op->origin};
    model.is_precious = model.has_slot = true;
    model.name = "the locale";
    pe_value place = pe_address(pe_named_object(job, pe_program_models, variant, model), 0);
    const pe_page *held = pe_page_at(job, place.object, 0);
    if (held->known && !held->tentative)
        return pe_give(job, place);
    model.size = (uint64_t)CHARACTERS * size;
    model.is_locale = true;
    pe_value table = pe_address(pe_named_object(job, pe_program_models, variant, model), 0);
    pe_value middle = pe_moved(table, 128 * (uint64_t)size);
    pe_keep_call(job);
    pe_add_step(job, PE_STEP_BIND, (pe_value[]){place, job->machine.op->result->value}, 2);
    pe_add_step(job, PE_STEP_BIND_LOADED, (pe_value[]){middle, place}, 2);
    pe_predict(job, place, 8, middle);
    pe_own_page(job, place.object, 0)->tentative = 0;
    for (int i = 0; i < 128; i++)
        pe_predict(job, pe_moved(middle, (uint64_t)i * size), size,
                   pe_number(table_entry(variant, i)));
    return pe_give(job, place);
}

const pe_model pe_program_models[] = {
    {"getenv", "pp", get_variable, 0},
    {"secure_getenv", "pp", get_variable, 0},
    {"getopt", "iipp", get_option, 0},
    {"__posix_getopt", "iipp", get_option, 0},
    {"getopt_long", "iipppp", get_option, 0},
    {"__ctype_b_loc", "p", find_character_table, CLASSES},
    {"__ctype_tolower_loc", "p", find_character_table, LOWER},
    {"__ctype_toupper_loc", "p", find_character_table, UPPER},
    {0},
};
