/* Two types of tag. A probe is large and of an odd size, so that padding would show. */
#include <linewise/codetag.h>

#include <stdio.h>
#include <string.h>

struct probe {
    const char *name;
    lw_codetag tag;
    char filler[17];
    int hits;
};
LW_CODETAG_TYPE(probe, struct probe, tag);

struct mark {
    lw_codetag tag;
};
LW_CODETAG_TYPE(mark, struct mark, tag);

#define PROBE(name)                                                                                \
    do {                                                                                           \
        LW_CODETAG(probe, here) = {name, LW_CODETAG_HERE, "", 0};                                  \
        here.hits++;                                                                               \
    } while (0)

static inline const char *last_part(const char *path)
{
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

static inline void list_probes(void)
{
    LW_CODETAG_EACH (probe, tag) {
        const struct probe *probe = lw_container_of(tag, struct probe, tag);
        printf("%s %s:%u %s [%s] %d\n", probe->name, last_part(tag->file), tag->line, tag->function,
               last_part(tag->module->path), probe->hits);
    }
}
