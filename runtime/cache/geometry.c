/* Reads, checks and prints geometries, and asks the kernel for the host's. Nothing here allocates,
 * since the runtime calls it before a program's own malloc may be ready. */
#include "geometry.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    LEAST_LINE = 8,
    MOST_LINE = 4096,
    MOST_WAYS = 1 << 16,
    MOST_PLRU_WAYS = 64, /* a set's tree is one word */
    MOST_LINES = 1 << 28,
};

const char *const lw_cache_level_names[LW_CACHE_LEVELS] = {"L1i", "L1d", "L2", "LL"};

static const lw_cache_geometry usual_geometry = {
    .levels = {{32 << 10, 8}, {32 << 10, 8}, {1 << 20, 16}, {32 << 20, 16}}, .line_size = 64};

__attribute__((format(printf, 2, 3))) static void append(lw_cache_text *to, const char *format, ...)
{
    size_t used = strlen(to->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(to->text + used, sizeof to->text - used, format, arguments);
    va_end(arguments);
}

#define COMPLAIN(...) (*complaint->text = '\0', append(complaint, __VA_ARGS__), false)

const char *lw_read_size(const char *text, double *bytes)
{
    static const char units[] = "KMGT";
    if (!isdigit((unsigned char)*text))
        return NULL;
    char *rest;
    *bytes = strtod(text, &rest);
    rest += strspn(rest, " ");
    const char *unit = *rest ? strchr(units, toupper((unsigned char)*rest)) : NULL;
    if (unit) {
        *bytes *= (double)(UINT64_C(1024) << 10 * (unit - units));
        rest += strncasecmp(rest + 1, "iB", 2) == 0 ? 2 : 1;
    }
    return rest + (toupper((unsigned char)*rest) == 'B');
}

static bool is_power_of_two(uint64_t value)
{
    return value && !(value & (value - 1));
}

static bool check_level(const lw_cache_geometry *geometry, lw_cache_place place,
                        lw_cache_text *complaint)
{
    const char *name = lw_cache_level_names[place];
    lw_cache_shape shape = geometry->levels[place];
    uint64_t set_size = (uint64_t)shape.ways * geometry->line_size;
    if (place == LW_CACHE_L2 && !shape.size)
        return true;
    if (!set_size || shape.size < set_size || shape.size % set_size)
        return COMPLAIN("%s: %" PRIu64 " bytes is not a whole number of sets, each of %u ways of "
                        "%u bytes",
                        name, shape.size, shape.ways, geometry->line_size);
    if (place <= LW_CACHE_L1D && !is_power_of_two(shape.size / set_size))
        return COMPLAIN("%s: %" PRIu64 " bytes in %u ways make %" PRIu64
                        " sets, and a first level needs a power of two",
                        name, shape.size, shape.ways, shape.size / set_size);
    if (shape.size / geometry->line_size > MOST_LINES)
        return COMPLAIN("%s is too large: a level holds at most %d lines", name, MOST_LINES);
    if (geometry->is_plru && shape.ways > MOST_PLRU_WAYS)
        return COMPLAIN("%s: policy=plru takes at most %d ways", name, MOST_PLRU_WAYS);
    return true;
}

static bool check_levels(const lw_cache_geometry *geometry, lw_cache_text *complaint)
{
    if (!is_power_of_two(geometry->line_size) || geometry->line_size < LEAST_LINE ||
        geometry->line_size > MOST_LINE)
        return COMPLAIN("line takes a power of two from %d to %d", LEAST_LINE, MOST_LINE);
    for (lw_cache_place place = 0; place < LW_CACHE_LEVELS; place++)
        if (!check_level(geometry, place, complaint))
            return false;
    return true;
}

/* Only levels that the user gave are compared, so that a list means the same on every host. */
static bool check_order(const lw_cache_geometry *geometry, const bool is_named[],
                        lw_cache_text *complaint)
{
    for (lw_cache_place outer = LW_CACHE_L2; outer < LW_CACHE_LEVELS; outer++) {
        uint64_t size = geometry->levels[outer].size;
        for (lw_cache_place inner = 0; inner < outer && is_named[outer] && size; inner++)
            if (is_named[inner] && geometry->levels[inner].size > size)
                return COMPLAIN("%s is smaller than %s, which is in front of it",
                                lw_cache_level_names[outer], lw_cache_level_names[inner]);
    }
    return true;
}

/* A whole number up to `most` that is all of `text`, or 0. */
static uint32_t read_count(const char *text, uint32_t most)
{
    char *end;
    unsigned long count = strtoul(text, &end, 10);
    return isdigit((unsigned char)*text) && !*end && count <= most ? (uint32_t)count : 0;
}

static bool read_level(lw_cache_place place, const char *value, lw_cache_shape *shape,
                       lw_cache_text *complaint)
{
    const char *name = lw_cache_level_names[place];
    *shape = (lw_cache_shape){0};
    if (place == LW_CACHE_L2 && strcasecmp(value, "none") == 0)
        return true;
    double bytes;
    const char *rest = lw_read_size(value, &bytes);
    if (!rest || *rest != ':')
        return COMPLAIN("%s takes SIZE:WAYS, as in %s=32K:8, not '%s'", name, name, value);
    if (!(shape->ways = read_count(rest + 1, MOST_WAYS)))
        return COMPLAIN("%s takes from 1 to %d ways, not '%s'", name, MOST_WAYS, rest + 1);
    if (bytes < 1 || bytes > 0x1p60)
        return COMPLAIN("%s is too %s", name, bytes < 1 ? "small" : "large");
    shape->size = (uint64_t)bytes;
    return true;
}

/* The position of `word` among `words`, or -1. */
static int choose(const char *word, const char *const words[], int count)
{
    for (int i = 0; i < count; i++)
        if (strcasecmp(word, words[i]) == 0)
            return i;
    return -1;
}

static const char *const policies[] = {"lru", "plru"};
static const char *const answers[] = {"no", "yes"};
static const char *const prefetchers[] = {"none", "next-line", "stride", "both"};

static bool read_setting(const char *key, const char *value, lw_cache_geometry *geometry,
                         lw_cache_text *complaint)
{
    int choice;
    if (strcasecmp(key, "line") == 0) {
        geometry->line_size = read_count(value, MOST_LINE);
    } else if (strcasecmp(key, "policy") == 0) {
        if ((choice = choose(value, policies, 2)) < 0)
            return COMPLAIN("policy takes lru or plru, not '%s'", value);
        geometry->is_plru = choice;
    } else if (strcasecmp(key, "inclusive") == 0) {
        if ((choice = choose(value, answers, 2)) < 0)
            return COMPLAIN("inclusive takes yes or no, not '%s'", value);
        geometry->is_inclusive = choice;
    } else if (strcasecmp(key, "prefetch") == 0) {
        if ((choice = choose(value, prefetchers, 4)) < 0)
            return COMPLAIN("prefetch takes none, next-line, stride or both, not '%s'", value);
        geometry->prefetches_next_line = choice & 1;
        geometry->prefetches_strides = choice & 2;
    } else {
        return COMPLAIN("unknown name '%s': use L1i, L1d, L2, LL, line, policy, inclusive or "
                        "prefetch",
                        key);
    }
    return true;
}

static bool read_item(char *item, lw_cache_geometry *geometry, bool is_named[],
                      lw_cache_text *complaint)
{
    char *value = strchr(item, '=');
    if (!value)
        return COMPLAIN("expected NAME=VALUE, as in L1d=32K:8, not '%s'", item);
    *value++ = '\0';
    int place = choose(item, lw_cache_level_names, LW_CACHE_LEVELS);
    if (place < 0)
        return read_setting(item, value, geometry, complaint);
    if (is_named[place])
        return COMPLAIN("%s is given twice", lw_cache_level_names[place]);
    is_named[place] = true;
    return read_level(place, value, &geometry->levels[place], complaint);
}

bool lw_cache_geometry_parse(const char *list, lw_cache_geometry *geometry,
                             lw_cache_text *complaint)
{
    lw_cache_text copy = {0};
    if (strlen(list) >= sizeof copy.text)
        return COMPLAIN("the list is too long");
    append(&copy, "%s", list);
    lw_cache_geometry changed = *geometry;
    bool is_named[LW_CACHE_LEVELS] = {0};
    for (char *rest = copy.text, *item; (item = strsep(&rest, ","));)
        if (!read_item(item + strspn(item, " "), &changed, is_named, complaint))
            return false;
    if (is_named[LW_CACHE_LL] && !is_named[LW_CACHE_L2])
        changed.levels[LW_CACHE_L2] = (lw_cache_shape){0};
    if (!check_levels(&changed, complaint) || !check_order(&changed, is_named, complaint))
        return false;
    *geometry = changed;
    return true;
}

static void append_level(lw_cache_text *list, const char *name, lw_cache_shape shape)
{
    static const char *const units[] = {"", "K", "M", "G"};
    size_t unit = 0;
    for (; unit < 3 && shape.size % 1024 == 0; unit++)
        shape.size /= 1024;
    append(list, "%s=%" PRIu64 "%s:%u,", name, shape.size, units[unit], shape.ways);
}

lw_cache_text lw_cache_geometry_text(const lw_cache_geometry *geometry)
{
    lw_cache_text list = {0};
    for (lw_cache_place place = 0; place < LW_CACHE_LEVELS; place++)
        if (geometry->levels[place].size)
            append_level(&list, lw_cache_level_names[place], geometry->levels[place]);
    append(&list, "line=%u,policy=%s", geometry->line_size, policies[geometry->is_plru]);
    if (geometry->is_inclusive)
        append(&list, ",inclusive=yes");
    int prefetcher = geometry->prefetches_next_line + 2 * geometry->prefetches_strides;
    if (prefetcher)
        append(&list, ",prefetch=%s", prefetchers[prefetcher]);
    return list;
}

/* What the kernel says of its cache number `index`; empty if nothing. */
static lw_cache_text host_text(unsigned index, const char *attribute)
{
    lw_cache_text path = {0}, value = {0};
    append(&path, "/sys/devices/system/cpu/cpu0/cache/index%u/%s", index, attribute);
    int file = open(path.text, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return value;
    if (read(file, value.text, sizeof value.text - 1) < 0)
        *value.text = '\0';
    close(file);
    return value;
}

static uint64_t host_number(unsigned index, const char *attribute)
{
    lw_cache_text value = host_text(index, attribute);
    double number;
    return lw_read_size(value.text, &number) ? (uint64_t)number : 0;
}

lw_cache_geometry lw_cache_host_geometry(void)
{
    int saved_errno = errno;
    lw_cache_geometry host = {.line_size = (uint32_t)host_number(0, "coherency_line_size")};
    uint64_t level;
    for (unsigned index = 0; (level = host_number(index, "level")) && level <= 3; index++) {
        lw_cache_text type = host_text(index, "type");
        lw_cache_place place = level > 1           ? LW_CACHE_LL
                               : *type.text == 'I' ? LW_CACHE_L1I
                                                   : LW_CACHE_L1D;
        if (level == 3)
            host.levels[LW_CACHE_L2] = host.levels[LW_CACHE_LL];
        host.levels[place] = (lw_cache_shape){
            host_number(index, "size"), (uint32_t)host_number(index, "ways_of_associativity")};
    }
    errno = saved_errno;
    lw_cache_text complaint;
    return check_levels(&host, &complaint) ? host : usual_geometry;
}
