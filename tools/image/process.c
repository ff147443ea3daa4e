/* Makes a process record: links the modules as their files say, and notes where the process
 * differs, and all that files cannot say. */
#include "image/process.h"

#include "image/fact.h"
#include "support/text.h"

enum {
    WORD = 8,
    STACK_ALIGNMENT = 16,
    THREAD_ALIGNMENT = 64, /* at the most */
};

typedef struct survey {
    image *image;
    const lw_process_view *view;
    LW_VECTOR(image_fact) facts;
    uint64_t *thread_blocks; /* by module: the distance below the thread pointer, or 0 */
} survey;

static lw_location place_of(const image_section *section, uint64_t offset)
{
    return lw_location_at(section->unit->number, section->offset + offset);
}

static uint64_t address_of(const survey *survey, const image_section *section, uint64_t offset)
{
    return survey->view->biases[section->unit->number] + section->offset + offset;
}

static bool peek(const survey *survey, uint64_t address, void *bytes, size_t size)
{
    return survey->view->read(survey->view->context, address, bytes, size);
}

/* A module that is not position-independent has nothing near its address 0. */
static bool find_place(const survey *survey, uint64_t address, lw_location *place)
{
    LW_EACH (module, survey->image->units) {
        uint64_t offset = address - survey->view->biases[(*module)->number];
        if (address >= LW_ADDRESS_LOW && offset <= (*module)->whole.size) {
            *place = lw_location_at((*module)->number, offset);
            return true;
        }
    }
    return false;
}

static void add_word(survey *survey, lw_location place, uint64_t word)
{
    lw_location target;
    if (find_place(survey, word, &target))
        LW_PUSH(survey->facts, {IMAGE_FACT_ADDRESS, place, target});
    else
        LW_PUSH(survey->facts, {word ? IMAGE_FACT_ELSEWHERE : IMAGE_FACT_NUMBER, place, 0});
}

/* Under lazy binding, a slot points into its own module's PLT until the first call. */
static bool is_unbound(const survey *survey, const image_section *section, uint64_t word)
{
    const image_unit *module = section->unit;
    uint64_t offset = word - survey->view->biases[module->number];
    const image_section *target =
        offset < module->whole.size
            ? image_section_at(survey->image, image_symbol_location(&module->base) + offset)
            : NULL;
    return target && target->role == IMAGE_PLT;
}

static void survey_address(survey *survey, const image_section *section,
                           const image_relocation *relocation, uint64_t word)
{
    const image_symbol *symbol = relocation->symbol;
    bool is_plain = symbol->section && symbol->section->unit && symbol->type != STT_GNU_IFUNC &&
                    relocation->type != R_X86_64_IRELATIVE;
    if (is_plain &&
        word == address_of(survey, symbol->section, symbol->offset + relocation->addend))
        return;
    if (relocation->type != R_X86_64_JUMP_SLOT || !is_unbound(survey, section, word))
        add_word(survey, place_of(section, relocation->offset), word);
}

/* A variable's distance from the thread pointer tells that of its module's block. */
static void learn_thread_block(survey *survey, const image_relocation *relocation,
                               uint64_t distance)
{
    const image_symbol *symbol = relocation->symbol;
    const image_unit *module = symbol->section ? symbol->section->unit : symbol->unit;
    if (!module || -distance >= IMAGE_LARGEST_THREAD_AREA)
        return;
    uint64_t in_block = image_thread_offset(survey->image, symbol) - module->thread_block;
    uint64_t below = in_block + (uint64_t)relocation->addend - distance;
    if (below >= module->thread_segment.p_memsz && below < IMAGE_LARGEST_THREAD_AREA)
        survey->thread_blocks[module->number] = below;
}

static void survey_relocation(survey *survey, const image_section *section,
                              const image_relocation *relocation)
{
    uint64_t words[2] = {0};
    unsigned size = image_relocation_size(relocation->type);
    if (relocation->type == R_X86_64_RELATIVE || size < WORD ||
        !peek(survey, address_of(survey, section, relocation->offset), words, size))
        return;
    lw_location place = place_of(section, relocation->offset);
    switch (relocation->type) {
    case R_X86_64_TLSDESC:
        add_word(survey, place, words[0]);
        LW_PUSH(survey->facts, {IMAGE_FACT_NUMBER, place + WORD, words[1]});
        learn_thread_block(survey, relocation, words[1]);
        break;
    case R_X86_64_TPOFF64:
        learn_thread_block(survey, relocation, words[0]);
        __attribute__((fallthrough));
    case R_X86_64_DTPMOD64:
    case R_X86_64_DTPOFF64:
    case R_X86_64_SIZE64:
        LW_PUSH(survey->facts, {IMAGE_FACT_NUMBER, place, words[0]});
        break;
    default:
        survey_address(survey, section, relocation, words[0]);
    }
}

/* glibc sets these, such as the size from which memcpy goes past the cache, once and for all. */
static bool is_tunable(const image_symbol *symbol)
{
    return symbol->size <= WORD && lw_starts_with(symbol->name, "__x86_");
}

/* In an executable that is not relocated, nothing tells a constant that holds addresses from a
 * variable that start-up code sets. */
static bool is_taken_for_constant(const image_symbol *symbol)
{
    const image_section *section = symbol->section;
    if (section->role != IMAGE_RELRO || section->unit->header.e_type != ET_EXEC)
        return false;
    LW_EACH (relocation, section->relocations)
        if (relocation->offset - symbol->offset < symbol->size)
            return false;
    return true;
}

static bool has_changed(const survey *survey, const image_symbol *symbol)
{
    const image_section *section = symbol->section;
    uint8_t *bytes = LW_NEW(uint8_t, symbol->size);
    bool differs = peek(survey, address_of(survey, section, symbol->offset), bytes, symbol->size) &&
                   memcmp(bytes, section->bytes + symbol->offset, symbol->size) != 0;
    free(bytes);
    return differs;
}

static void survey_variable(survey *survey, const image_symbol *symbol)
{
    const image_section *section = symbol->section;
    if (symbol->type != STT_OBJECT || !symbol->size || symbol->offset >= section->size ||
        symbol->size > section->size - symbol->offset)
        return;
    uint64_t value = 0;
    lw_location place = place_of(section, symbol->offset);
    if (is_tunable(symbol) &&
        peek(survey, address_of(survey, section, symbol->offset), &value, symbol->size))
        LW_PUSH(survey->facts, {IMAGE_FACT_TUNABLE, place, value});
    else if (is_taken_for_constant(symbol) && has_changed(survey, symbol))
        LW_PUSH(survey->facts, {IMAGE_FACT_CHANGED, place, 0});
}

static void survey_module(survey *survey, image_unit *module)
{
    for (size_t i = 0; i < module->section_count; i++) {
        const image_section *section = &module->sections[i];
        if (!section->name || section->role == IMAGE_THREAD_LOCAL)
            continue;
        LW_EACH (relocation, section->relocations)
            survey_relocation(survey, section, relocation);
        LW_EACH (symbol, section->symbols)
            survey_variable(survey, *symbol);
    }
}

static void survey_thread(survey *survey)
{
    const lw_process_view *view = survey->view;
    /* An executable's code knows where its block is, and has no relocations that would tell. */
    const image_unit *first = survey->image->linked.items[0];
    if (image_is_executable(first))
        survey->thread_blocks[first->number] = -first->thread_block;
    for (uint32_t i = 0; i < survey->image->units.count; i++)
        if (survey->thread_blocks[i])
            LW_PUSH(survey->facts,
                    {IMAGE_FACT_THREAD_BLOCK, lw_location_at(i, 0), survey->thread_blocks[i]});

    lw_location entry = lw_location_at((uint32_t)view->entry_module, 0);
    uint64_t low_bits = view->thread_pointer | THREAD_ALIGNMENT;
    LW_PUSH(survey->facts, {IMAGE_FACT_THREAD_ALIGNMENT, entry, low_bits & -low_bits});
    LW_PUSH(survey->facts, {IMAGE_FACT_ENTRY, entry, view->stack_pointer % STACK_ALIGNMENT});
}

static lw_image_file write_record(const survey *survey)
{
    size_t size = survey->facts.count * sizeof(image_fact);
    lw_image_file record = {"the process", LW_NEW(uint8_t, IMAGE_RECORD_MAGIC_SIZE + size),
                            IMAGE_RECORD_MAGIC_SIZE + size};
    memcpy(record.bytes, IMAGE_RECORD_MAGIC, IMAGE_RECORD_MAGIC_SIZE);
    memcpy(record.bytes + IMAGE_RECORD_MAGIC_SIZE, survey->facts.items, size);
    return record;
}

bool lw_image_record_process(const lw_image_file *modules, size_t count,
                             const lw_process_view *view, lw_image_file *record, lw_error *error)
{
    survey survey = {image_new(""), view, .thread_blocks = LW_NEW(uint64_t, count)};
    bool is_linked = image_add_files(survey.image, modules, count, error) &&
                     image_finish_link(survey.image, error);
    if (is_linked) {
        LW_EACH (module, survey.image->units)
            survey_module(&survey, *module);
        survey_thread(&survey);
        *record = write_record(&survey);
    }
    free(survey.facts.items);
    free(survey.thread_blocks);
    lw_program_free(&survey.image->program);
    return is_linked;
}

uint64_t *lw_image_real_layout(const lw_program *program, const lw_process_view *view)
{
    const image *image = (const struct image *)program;
    uint64_t *addresses = LW_NEW(uint64_t, program->regions.count);
    LW_EACH (module, image->units)
        addresses[(*module)->whole.region] = view->biases[(*module)->number];
    if (view->thread_pointer)
        addresses[IMAGE_THREAD_REGION] = view->thread_pointer - image->thread_pointer;
    return addresses;
}

void lw_image_note(lw_program *program, const char *text)
{
    image_note((image *)program, lw_format("%s", text));
}

lw_visibility lw_image_visibility(const lw_image_file *module, const char *function)
{
    lw_error ignored;
    image *image = image_new(function);
    const image_symbol *symbol =
        image_add_files(image, module, 1, &ignored) ? image_any_function(image, function) : NULL;
    lw_visibility visibility = !symbol            ? LW_NOT_DEFINED
                               : symbol->exported ? LW_EXPORTED
                                                  : LW_DEFINED_LOCALLY;
    lw_program_free(&image->program);
    return visibility;
}

bool lw_image_starts_at_ifunc(const lw_program *program)
{
    return ((const image *)program)->entry->type == STT_GNU_IFUNC;
}
