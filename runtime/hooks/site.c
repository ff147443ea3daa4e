/* Gives each site that is loaded an id and a record in the log. Copies of an inline function, and
 * a module that is loaded again, get the ones that their place in the source has already. */
#include "site.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MAX_SITES = 1 << LW_SITE_ID_BITS,
    BUCKETS = 1 << 12,
};

/* Written under the codetags' lock. */
static struct {
    lw_site_state *states;
    unsigned count;
} kinds[LW_SITE_KINDS];
static lw_site_state *buckets[BUCKETS];

/* Starting may call the program's own malloc(), which may have sites. */
static _Thread_local volatile bool is_starting;

lw_site_state *lw_site_at(enum lw_site_kind kind, unsigned id)
{
    return &kinds[kind].states[id];
}

unsigned lw_site_count(enum lw_site_kind kind)
{
    return __atomic_load_n(&kinds[kind].count, __ATOMIC_ACQUIRE);
}

lw_site_names lw_site_names_of(const lw_log_site *record)
{
    const char *function = strchr(record->names, '\0') + 1;
    return (lw_site_names){record->names, function, strchr(function, '\0') + 1};
}

static lw_site_state **bucket_of(const lw_site *site)
{
    size_t hash = site->tag.line * 131 + site->tag.column;
    for (const char *letter = site->tag.file; *letter; letter++)
        hash = hash * 31 + (unsigned char)*letter;
    return &buckets[hash % BUCKETS];
}

static bool describes(const lw_log_site *record, const lw_site *site, const lw_log_module *module)
{
    lw_site_names names = lw_site_names_of(record);
    const char *log = (const char *)module - lw_log_offset(module);
    return record->line == site->tag.line && record->column == site->tag.column &&
           record->kind == site->kind && strcmp(names.file, site->tag.file) == 0 &&
           strcmp(names.function, site->tag.function) == 0 &&
           strcmp(names.callee, site->callee) == 0 &&
           strcmp(((const lw_log_module *)(log + record->module))->path, module->path) == 0;
}

static lw_log_site *add_record(const lw_site *site, const lw_log_module *module, unsigned id)
{
    const lw_codetag *tag = &site->tag;
    lw_log_site *record = lw_log_reserve(sizeof *record + strlen(tag->file) +
                                         strlen(tag->function) + strlen(site->callee) + 3);
    if (!record)
        return NULL;
    *record = (lw_log_site){.module = lw_log_offset(module),
                            .kind = site->kind,
                            .id = id,
                            .line = tag->line,
                            .column = tag->column};
    stpcpy(stpcpy(stpcpy(record->names, tag->file) + 1, tag->function) + 1, site->callee);
    lw_log_finish(record, LW_LOG_SITE);
    return record;
}

static unsigned id_for(const lw_site *site, const lw_log_module *module)
{
    lw_site_state **bucket = bucket_of(site);
    for (const lw_site_state *state = *bucket; state; state = state->next)
        if (describes(state->record, site, module))
            return state->record->id;

    if (!kinds[site->kind].states)
        kinds[site->kind].states = lw_reserve_pages(MAX_SITES * sizeof(lw_site_state));
    unsigned id = kinds[site->kind].count + 1;
    if (!kinds[site->kind].states || id == MAX_SITES) {
        lw_log_reserve(SIZE_MAX); /* the log then says that something is missing */
        return 0;
    }
    lw_log_site *record = add_record(site, module, id);
    if (!record)
        return 0;
    lw_site_state *state = lw_site_at(site->kind, id);
    *state = (lw_site_state){.record = record, .next = *bucket};
    *bucket = state;
    __atomic_store_n(&kinds[site->kind].count, id, __ATOMIC_RELEASE);
    return id;
}

static void watch_frees(void)
{
    if (lw_interpose && kinds[LW_SITE_ALLOC].count)
        lw_interpose();
}

static void add_site(lw_site *site, const lw_log_module *module)
{
    site->id = module ? id_for(site, module) : 0;
    lw_fault_arm(site);
}

static void add_sites(const lw_codetag_array *array)
{
    const lw_log_module *module = lw_log_add_module(array);
    lw_codetag *tag;
    for (size_t i = 0; (tag = lw_codetag_at(array, i)); i++)
        add_site(lw_container_of(tag, lw_site, tag), module);
    watch_frees();
}

/* No site may be added between the copying of the log for a child and the fork itself. */
static void before_fork(void)
{
    lw_codetag_begin("lw_site");
}

static void after_fork(void)
{
    lw_codetag_end(NULL);
}

static void after_fork_in_child(void)
{
    for (lw_log_site *record = NULL; (record = lw_log_next(record, LW_LOG_SITE));)
        record->calls = record->faults = 0;
    lw_counters_after_fork();
    lw_latency_after_fork();
    lw_errors_after_fork();
}

static void start_once(void)
{
    static lw_codetag_watcher watcher = {.type = "lw_site", .loaded = add_sites};
    lw_log_open();
    pthread_atfork(before_fork, after_fork, after_fork_in_child);
    lw_counters_start();
    lw_mappings_start();
    lw_fault_start();
    lw_codetag_watch(&watcher);
}

void lw_sites_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int saved = errno;
    is_starting = true;
    pthread_once(&once, start_once);
    is_starting = false;
    errno = saved;
}

unsigned lw_site_add_early(lw_site *site)
{
    /* Before libc has an environment, the log's name is not known. */
    if (is_starting || !environ)
        return 0;
    int saved = errno;
    lw_sites_start();
    is_starting = true;
    lw_codetag_iterator lock = lw_codetag_begin("lw_site");
    add_site(site, lw_log_add_module(site));
    watch_frees();
    lw_codetag_end(&lock);
    is_starting = false;
    errno = saved;
    return site->id;
}
