/* <string.h> and its kin. Where start-up has the arguments whole, our own C library gives the
 * answer. None of these answers depends on the locale, for text that is ASCII. */
#include "prune/model.h"

#include <ctype.h>

/* Stops after a zero byte unless it `is_raw`, and at the first byte that is not known. */
static void read_bytes(pr_machine *machine, pr_value start, uint64_t limit, bool is_raw,
                       pr_text *text)
{
    while (machine->state && text->count < limit && (is_raw || !text->count || LW_LAST(*text))) {
        pr_value place = pr_moved(&machine->job->sets, start, (int64_t)text->count, 0);
        pr_value byte = pr_load(machine, place, 1, NULL);
        machine->job->steps++;
        if (!pr_is_known(byte, 8))
            return;
        LW_PUSH(*text, (char)byte.ones);
    }
}

bool pr_read_string(pr_machine *machine, pr_value start, pr_text *text)
{
    const uint64_t longest = 1 << 20;
    read_bytes(machine, start, longest, false, text);
    if (!text->count || LW_LAST(*text))
        return false;
    text->count--;
    return true;
}

void pr_write_bytes(pr_machine *machine, pr_value start, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        pr_store(machine, pr_moved(&machine->job->sets, start, (int64_t)i, 0), 1, NULL,
                 pr_number(((const uint8_t *)bytes)[i], 8));
}

pr_value pr_add_string(pr_machine *machine, const char *text)
{
    pr_object model = {PR_HEAP, PR_ENDLESS, 1, .is_fresh = true};
    pr_value start =
        pr_allocate(machine, lw_hash_mix(machine->context, (uintptr_t)text), model, (pr_value){0});
    pr_write_bytes(machine, start, text, strlen(text) + 1);
    return start;
}

/* The variants of compare(). */
enum {
    COUNTED = 1,
    RAW = 2,
    FOLDS_CASE = 4,
};

static int folded(char character, unsigned variant)
{
    uint8_t byte = character;
    return variant & FOLDS_CASE && isascii(byte) ? tolower(byte) : byte;
}

/* The difference of the bytes, as glibc gives it. */
static bool compare(pr_machine *machine, unsigned variant, pr_value *result)
{
    uint32_t limit = variant & COUNTED ? pr_size_operand(machine, 2) : PR_ENDLESS - 1;
    pr_text a = {0}, b = {0};
    bool is_known = machine->state && limit != PR_ENDLESS;
    int difference = 0;
    for (uint32_t i = 0; is_known && i < limit && !difference; i++) {
        read_bytes(machine, pr_operand(machine, 0), i + 1, true, &a);
        read_bytes(machine, pr_operand(machine, 1), i + 1, true, &b);
        is_known = a.count > i && b.count > i &&
                   (!(variant & FOLDS_CASE) || isascii(a.items[i] | b.items[i]));
        difference = is_known ? folded(a.items[i], variant) - folded(b.items[i], variant) : 0;
        if (is_known && !a.items[i] && !(variant & RAW))
            break;
    }
    free(a.items);
    free(b.items);
    *result = pr_number(difference, 64);
    return is_known;
}

static pr_value place_in(pr_machine *machine, const char *start, const char *found)
{
    return found ? pr_moved(&machine->job->sets, pr_operand(machine, 0), found - start, 0)
                 : pr_number(0, 64);
}

static bool find_in_bytes(pr_machine *machine, unsigned variant, pr_value *result)
{
    (void)variant;
    uint64_t wanted;
    uint32_t size = pr_size_operand(machine, 2);
    pr_text bytes = {0};
    if (!machine->state || !pr_known_operand(machine, 1, &wanted) || size == PR_ENDLESS)
        return false;
    read_bytes(machine, pr_operand(machine, 0), size, true, &bytes);
    const char *found = bytes.count ? memchr(bytes.items, (int)wanted, bytes.count) : NULL;
    *result = place_in(machine, bytes.items, found);
    free(bytes.items);
    return found || bytes.count == size;
}

/* The variants of examine(). Those from SPAN on take two strings. */
enum {
    LENGTH,
    FIRST,
    LAST,
    INTEGER,
    SPAN,
    COMPLEMENT,
    BREAK,
    SUBSTRING,
};

static pr_value answer(pr_machine *machine, unsigned variant, const char *text, const char *other,
                       int character)
{
    switch (variant) {
    case LENGTH:
        return pr_number(strlen(text), 64);
    case INTEGER:
        return pr_number(strtol(text, NULL, 10), 64);
    case SPAN:
    case COMPLEMENT:
        return pr_number((variant == SPAN ? strspn : strcspn)(text, other), 64);
    case FIRST:
    case LAST:
        return place_in(machine, text, (variant == FIRST ? strchr : strrchr)(text, character));
    default:
        return place_in(machine, text, (variant == BREAK ? strpbrk : strstr)(text, other));
    }
}

static bool examine(pr_machine *machine, unsigned variant, pr_value *result)
{
    pr_text text = {0}, other = {0};
    uint64_t character = 0;
    bool is_known =
        pr_read_string(machine, pr_operand(machine, 0), &text) &&
        (variant < SPAN || pr_read_string(machine, pr_operand(machine, 1), &other)) &&
        ((variant != FIRST && variant != LAST) || pr_known_operand(machine, 1, &character));
    if (is_known)
        *result = answer(machine, variant, text.items, other.items, (int)character);
    free(text.items);
    free(other.items);
    return is_known;
}

static bool convert(pr_machine *machine, unsigned is_signed, pr_value *result)
{
    pr_text text = {0};
    uint64_t base;
    bool is_known = pr_known_operand(machine, 2, &base) && base != 1 && base <= 36 &&
                    pr_read_string(machine, pr_operand(machine, 0), &text) &&
                    !strpbrk(text.items, base && base != 2 ? "" : "bB"); /* C23 reads 0b1 */
    if (is_known) {
        char *end;
        *result = pr_number(is_signed ? (uint64_t)strtol(text.items, &end, (int)base)
                                      : strtoul(text.items, &end, (int)base),
                            64);
        pr_value to = pr_operand(machine, 1), place = place_in(machine, text.items, end);
        if (pr_has_number(to))
            pr_may_store(machine, to, (pr_cell){{.size = 8}, place});
        else
            pr_store(machine, to, 8, NULL, place);
    }
    free(text.items);
    return is_known;
}

static bool copy(pr_machine *machine, unsigned gives_end, pr_value *result)
{
    pr_text text = {0};
    bool is_known = pr_read_string(machine, pr_operand(machine, 1), &text);
    if (is_known)
        pr_write_bytes(machine, pr_operand(machine, 0), text.items, text.count + 1);
    *result = pr_moved(&machine->job->sets, pr_operand(machine, 0),
                       gives_end ? (int64_t)text.count : 0, 0);
    free(text.items);
    return is_known;
}

const pr_model pr_string_models[] = {
    {"strcmp", "n - -", compare, 0},
    {"strncmp", "n - - -", compare, COUNTED},
    {"strcasecmp", "n - -", compare, FOLDS_CASE},
    {"strncasecmp", "n - - -", compare, COUNTED | FOLDS_CASE},
    {"memcmp bcmp", "n - - -", compare, COUNTED | RAW},
    {"memchr", .effects = "i - - -", find_in_bytes},
    {"strlen", "n -", examine, LENGTH},
    {"strchr", "i - -", examine, FIRST},
    {"strrchr", "i - -", examine, LAST},
    {"atoi atol atoll", "n -", examine, INTEGER},
    {"strspn", "n - -", examine, SPAN},
    {"strcspn", "n - -", examine, COMPLEMENT},
    {"strpbrk", "i - -", examine, BREAK},
    {"strstr", "i - -", examine, SUBSTRING},
    {"strtol strtoll", "n - p -", convert, true},
    {"strtoul strtoull", "n - p -", convert, false},
    {"strcpy", "= w -", copy, false},
    {"stpcpy", "i w -", copy, true},
    {"strncpy", .effects = "= w#2 -"},
    {"strcat strncat", .effects = "= w -"},
    {"strtod strtof", .effects = "n - p"},
    {"strnlen strcoll", .effects = "n -"},
    {"memrchr memmem strcasestr strchrnul", .effects = "i -"},
    {0},
};
