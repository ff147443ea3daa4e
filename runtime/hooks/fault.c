/* Fault injection: arms the sites that the rules choose, and decides each call of an armed one. */
#include "rules.h"
#include "site.h"
#include "support/hash.h"

#include <linewise/with/fault.h>

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static lw_fault_rules in_force; /* changed under the codetags' lock */

/* A file is named by its whole path, or by an end of it that follows a slash. */
static bool names_file(const char *name, const char *path)
{
    size_t length = strlen(name), whole = strlen(path);
    return length <= whole && strcmp(path + whole - length, name) == 0 &&
           (length == whole || path[whole - length - 1] == '/');
}

static bool chooses(const lw_fault_rule *rule, const lw_site *site)
{
    return (!rule->file || names_file(rule->file, site->tag.file)) &&
           (!rule->line || rule->line == site->tag.line) &&
           (!rule->column || rule->column == site->tag.column) &&
           (!rule->function || strcmp(rule->function, site->tag.function) == 0) &&
           (!rule->callee || strcmp(rule->callee, site->callee) == 0);
}

void lw_fault_arm(lw_site *site)
{
    if (site->kind != LW_SITE_FAULT || !lw_site_id(site) || site->result_class == LW_RESULT_OPAQUE)
        return;
    unsigned rule = in_force.count;
    while (rule && !chooses(&in_force.items[rule - 1], site))
        rule--;
    __atomic_store_n(&site->rule, (unsigned char)rule, __ATOMIC_RELEASE);
}

static bool read_rules(const char *text)
{
    if (lw_fault_rules_parse(&in_force, text))
        return true;
    dprintf(STDERR_FILENO, "linewise: no fault is armed, since the rules are wrong: %s\n",
            in_force.fault);
    return false;
}

void lw_fault_start(void)
{
    const char *text = secure_getenv(LW_FAULT_VARIABLE);
    read_rules(text ? text : "");
}

int lw_fault_set(const char *rules)
{
    int saved = errno, armed = 0;
    lw_codetag_iterator whole_change = lw_codetag_begin("lw_site");
    LW_CODETAG_EACH (lw_site, tag) {
        __atomic_store_n(&lw_container_of(tag, lw_site, tag)->rule, 0, __ATOMIC_RELEASE);
    }
    for (unsigned id = 1; id <= lw_site_count(LW_SITE_FAULT); id++)
        lw_site_at(LW_SITE_FAULT, id)->turn = 0;
    bool is_valid = read_rules(rules);
    for (lw_codetag *tag; (tag = lw_codetag_next(&whole_change));) {
        lw_site *site = lw_container_of(tag, lw_site, tag);
        lw_fault_arm(site);
        armed += site->rule != 0;
    }
    lw_codetag_end(&whole_change);
    errno = saved;
    return is_valid ? armed : -1;
}

static uint64_t scramble(uint64_t bits)
{
    for (int round = 0; round < 3; round++)
        bits = lw_scatter(bits ^ bits >> 32) + 1;
    return bits;
}

/* From 0 up to 1. It depends on nothing that threads or the layout could change between runs. */
static double draw(uint64_t seed, const lw_site *site, uint64_t turn)
{
    uint64_t place = (uint64_t)site->tag.line << 32 | site->tag.column;
    return (double)(scramble(scramble(scramble(seed) + place) + turn) >> 11) * 0x1p-53;
}

static bool is_due(const lw_fault_rule *rule, const lw_site *site, uint64_t turn)
{
    return (!rule->nth || turn == rule->nth) && (!rule->every || turn % rule->every == 0) &&
           draw(rule->seed, site, turn) < rule->probability;
}

static bool has_prefix(const char *name, const char *prefix)
{
    return strncmp(name, prefix, strlen(prefix)) == 0;
}

static int usual_errno(const lw_site *site)
{
    return site->result_class == LW_RESULT_POINTER || strcmp(site->callee, "posix_memalign") == 0
               ? ENOMEM
           : has_prefix(site->callee, "pthread_") ? EAGAIN
                                                  : EIO;
}

static int64_t usual_result(const lw_site *site, int error_number)
{
    const char *callee = site->callee;
    if (strcmp(callee, "mmap") == 0 || strcmp(callee, "mmap64") == 0 ||
        strcmp(callee, "mremap") == 0 || strcmp(callee, "sbrk") == 0)
        return -1;
    if (strcmp(callee, "posix_memalign") == 0 || has_prefix(callee, "pthread_"))
        return error_number;
    bool is_count = site->result_class == LW_RESULT_UNSIGNED && site->result_size == sizeof(size_t);
    return is_count || site->result_class == LW_RESULT_POINTER ||
                   site->result_class == LW_RESULT_BOOL
               ? 0
               : -1;
}

lw_fault_verdict lw_fault_decide(const lw_site *site)
{
    unsigned armed_by = __atomic_load_n(&site->rule, __ATOMIC_ACQUIRE);
    if (!armed_by)
        return (lw_fault_verdict){0};
    const lw_fault_rule *rule = &in_force.items[armed_by - 1];
    lw_site_state *state = lw_site_at(LW_SITE_FAULT, site->id);
    __atomic_fetch_add(&state->record->calls, 1, __ATOMIC_RELAXED);
    if (!is_due(rule, site, __atomic_add_fetch(&state->turn, 1, __ATOMIC_RELAXED)))
        return (lw_fault_verdict){0};
    __atomic_fetch_add(&state->record->faults, 1, __ATOMIC_RELAXED);
    errno = rule->has_errno ? rule->error_number : usual_errno(site);
    return (lw_fault_verdict){true, rule->has_result ? rule->result : usual_result(site, errno)};
}
