/* Conflict-driven clause learning, as in MiniSat and its heirs: two watched literals, a minimised
 * clause at the first unique implication point, saved phases, decisions from a move-to-front queue,
 * and restarts when the clauses learned lately are worse than usual. */
#include "solver/sat.h"

#include "solver/work.h"
#include "support/search.h"

enum {
    CALM = 16,              /* conflicts between restarts, at least */
    FIRST_REDUCTION = 2000, /* conflicts */
    PRECIOUS_GLUE = 3,
    DEEPEST_REDUNDANCY = 200,
};

/* It is known by its place in the solver's `clauses`, which is never 0. */
typedef struct clause {
    uint32_t size;
    uint32_t glue : 31;   /* the levels that it spanned when it was learned; 0 if it was given */
    uint32_t is_used : 1; /* since the latest reduction */
    lw_literal literals[];
} clause;

typedef struct watch {
    uint32_t clause;
    lw_literal blocker; /* if it is true, so is the clause */
} watch;

/* A stretch of the solver's `watches`. */
typedef struct watch_list {
    uint32_t start, count, capacity;
} watch_list;

typedef enum {
    UNSEEN,
    IMPLIED, /* by the clause that is being learned */
    NEEDED,
} mark;

typedef struct variable {
    uint32_t level, reason;
    uint32_t older, newer; /* in the queue, which is a ring through variable 0 */
    uint64_t stamp;        /* rises along the queue */
    bool phase;
    uint8_t mark;
} variable;

typedef struct sighting {
    uint64_t stamp;
    uint32_t variable;
} sighting;

struct lw_sat {
    LW_VECTOR(variable) variables;
    LW_VECTOR(int8_t) truth;     /* by literal: 1, -1, or 0 if it is open */
    LW_VECTOR(watch_list) lists; /* by literal: the clauses to look at when it turns false */
    LW_VECTOR(watch) watches;
    LW_VECTOR(uint32_t) clauses;
    LW_VECTOR(lw_literal) trail, learned;
    LW_VECTOR(uint32_t) decisions; /* their places on the trail */
    LW_VECTOR(sighting) seen;
    LW_VECTOR(uint64_t) level_stamps;
    size_t propagated;
    uint32_t next; /* no newer variable is open */
    uint64_t stamp, conflicts, next_restart, next_reduction;
    double recent_glue, total_glue;
    bool is_refuted;
};

static variable *variable_of(const lw_sat *sat, lw_literal literal)
{
    return &sat->variables.items[literal / 2];
}

static clause *clause_at(const lw_sat *sat, uint32_t place)
{
    return (clause *)&sat->clauses.items[place];
}

static uint32_t words_for(size_t size)
{
    return (uint32_t)(sizeof(clause) / sizeof(uint32_t) + size);
}

bool lw_sat_value(const lw_sat *sat, lw_literal literal)
{
    return variable_of(sat, literal)->phase != (literal & 1);
}

static void assign(lw_sat *sat, lw_literal literal, uint32_t reason)
{
    variable *assigned = variable_of(sat, literal);
    assigned->level = (uint32_t)sat->decisions.count;
    assigned->reason = reason;
    assigned->phase = !(literal & 1);
    sat->truth.items[literal] = 1;
    sat->truth.items[literal ^ 1] = -1;
    LW_PUSH(sat->trail, literal);
}

static void enqueue(lw_sat *sat, uint32_t number)
{
    variable *all = sat->variables.items;
    all[number].older = all[0].older;
    all[number].newer = 0;
    all[number].stamp = ++sat->stamp;
    all[all[0].older].newer = number;
    all[0].older = number;
    sat->next = number;
}

lw_literal lw_sat_variable(lw_sat *sat, bool value)
{
    uint32_t number = (uint32_t)sat->variables.count;
    LW_PUSH(sat->variables, {.phase = value});
    for (unsigned sign = 0; sign < 2; sign++) {
        LW_PUSH(sat->truth, 0);
        LW_PUSH(sat->lists, {0});
    }
    if (number)
        enqueue(sat, number);
    return 2 * number;
}

static void move_to_larger(lw_sat *sat, watch_list *list)
{
    size_t start = sat->watches.count;
    list->capacity = LW_MAX(2 * list->capacity, 6);
    LW_RESERVE(sat->watches, start + list->capacity);
    memcpy(sat->watches.items + start, sat->watches.items + list->start,
           list->count * sizeof(watch));
    sat->watches.count += list->capacity;
    list->start = (uint32_t)start;
}

static inline void add_watch(lw_sat *sat, lw_literal literal, watch entry)
{
    watch_list *list = &sat->lists.items[literal];
    if (list->count == list->capacity)
        move_to_larger(sat, list);
    sat->watches.items[list->start + list->count++] = entry;
}

/* Returns the clause's place. `literals` may be further on in `clauses`. */
static uint32_t store(lw_sat *sat, const lw_literal *literals, size_t size, uint32_t glue)
{
    uint32_t place = (uint32_t)sat->clauses.count;
    LW_RESERVE(sat->clauses, place + words_for(size));
    sat->clauses.count += words_for(size);
    clause *stored = clause_at(sat, place);
    *stored = (clause){.size = (uint32_t)size, .glue = glue};
    for (size_t i = 0; i < size; i++)
        stored->literals[i] = literals[i];
    for (unsigned i = 0; i < 2; i++)
        add_watch(sat, stored->literals[i], (watch){place, stored->literals[!i]});
    return place;
}

/* Before any decision: adds what is still open of a clause. */
static void add_open_part(lw_sat *sat, lw_literal *literals, size_t size, uint32_t glue)
{
    size_t open = 0;
    lw_work += 3 + size;
    for (size_t i = 0; i < size; i++) {
        if (sat->truth.items[literals[i]] > 0)
            return;
        if (!sat->truth.items[literals[i]])
            literals[open++] = literals[i];
    }
    if (open > 1)
        store(sat, literals, open, glue);
    else if (open)
        assign(sat, literals[0], 0);
    else
        sat->is_refuted = true;
}

void lw_sat_add(lw_sat *sat, lw_literal a, lw_literal b, lw_literal c)
{
    add_open_part(sat, (lw_literal[]){a, b, c}, 3, 0);
}

/* Lets another literal watch in place of the second, if one is not false. */
static inline bool pass_watch(lw_sat *sat, clause *watched, watch entry)
{
    for (uint32_t i = 2; i < watched->size; i++) {
        lw_literal other = watched->literals[i];
        if (sat->truth.items[other] >= 0) {
            watched->literals[i] = watched->literals[1];
            watched->literals[1] = other;
            add_watch(sat, other, entry);
            return true;
        }
    }
    return false;
}

/* Returns a clause that has turned false, or 0. A clause that implies a literal has that first. */
static uint32_t visit_watches(lw_sat *sat, lw_literal fallen)
{
    const int8_t *truth = sat->truth.items;
    watch_list *list = &sat->lists.items[fallen];
    uint32_t kept = list->start, end = list->start + list->count, conflict = 0;
    lw_work += 3 + 2 * list->count;
    for (uint32_t i = list->start; i < end; i++) {
        watch entry = sat->watches.items[i];
        if (!conflict && truth[entry.blocker] <= 0) {
            clause *watched = clause_at(sat, entry.clause);
            entry.blocker = watched->literals[0] ^ watched->literals[1] ^ fallen;
            watched->literals[0] = entry.blocker;
            watched->literals[1] = fallen;
            if (truth[entry.blocker] <= 0 && pass_watch(sat, watched, entry))
                continue;
            if (truth[entry.blocker] < 0)
                conflict = entry.clause;
            else if (!truth[entry.blocker])
                assign(sat, entry.blocker, entry.clause);
        }
        sat->watches.items[kept++] = entry;
    }
    list->count = kept - list->start;
    return conflict;
}

static uint32_t propagate(lw_sat *sat)
{
    uint32_t conflict = 0;
    while (!conflict && sat->propagated < sat->trail.count)
        conflict = visit_watches(sat, sat->trail.items[sat->propagated++] ^ 1);
    return conflict;
}

static void go_back(lw_sat *sat, size_t level)
{
    if (level >= sat->decisions.count)
        return;
    sat->propagated = sat->decisions.items[level];
    sat->decisions.count = level;
    while (sat->trail.count > sat->propagated) {
        lw_literal literal = LW_POP(sat->trail);
        sat->truth.items[literal] = sat->truth.items[literal ^ 1] = 0;
        if (variable_of(sat, literal)->stamp > sat->variables.items[sat->next].stamp)
            sat->next = literal / 2;
    }
}

static void set_mark(lw_sat *sat, lw_literal literal, mark verdict)
{
    variable_of(sat, literal)->mark = verdict;
    LW_PUSH(sat->seen, {variable_of(sat, literal)->stamp, literal / 2});
}

/* Takes a clause's unseen literals into the one being learned. Those of the latest level are left
 * to be resolved, and counted. */
static size_t resolve(lw_sat *sat, clause *reason)
{
    size_t open = 0;
    reason->is_used = true;
    lw_work += 8 + 2 * reason->size;
    for (uint32_t i = 0; i < reason->size; i++) {
        lw_literal literal = reason->literals[i];
        const variable *cause = variable_of(sat, literal);
        if (cause->mark || !cause->level)
            continue;
        set_mark(sat, literal, IMPLIED);
        if (cause->level == sat->decisions.count)
            open++;
        else
            LW_PUSH(sat->learned, literal);
    }
    return open;
}

static void find_implication_point(lw_sat *sat, uint32_t conflict)
{
    const lw_literal *latest = sat->trail.items + sat->trail.count;
    sat->learned.count = 1;
    for (size_t open = resolve(sat, clause_at(sat, conflict));;) {
        while (!variable_of(sat, *--latest)->mark)
            continue;
        if (!--open)
            break;
        open += resolve(sat, clause_at(sat, variable_of(sat, *latest)->reason));
    }
    sat->learned.items[0] = *latest ^ 1;
}

/* Whether the literal's value follows from the rest of the clause being learned. */
static bool is_redundant(lw_sat *sat, lw_literal literal, unsigned depth)
{
    const variable *subject = variable_of(sat, literal);
    if (!subject->reason || depth == DEEPEST_REDUNDANCY ||
        sat->level_stamps.items[subject->level] != sat->conflicts)
        return false;
    const clause *reason = clause_at(sat, subject->reason);
    lw_work += 2 * reason->size;
    for (uint32_t i = 1; i < reason->size; i++) {
        lw_literal other = reason->literals[i];
        const variable *cause = variable_of(sat, other);
        if (cause->level && !cause->mark)
            set_mark(sat, other, is_redundant(sat, other, depth + 1) ? IMPLIED : NEEDED);
        if (cause->mark == NEEDED)
            return false;
    }
    return true;
}

static uint32_t mark_levels(lw_sat *sat)
{
    uint32_t count = 0;
    LW_EXTEND(sat->level_stamps, sat->decisions.count + 1);
    LW_EACH (literal, sat->learned) {
        uint64_t *stamp = &sat->level_stamps.items[variable_of(sat, *literal)->level];
        count += *stamp != sat->conflicts;
        *stamp = sat->conflicts;
    }
    return count;
}

/* Also puts the literal of the second highest level second, to be watched. */
static void minimise(lw_sat *sat)
{
    lw_literal *literals = sat->learned.items;
    size_t kept = 1;
    for (size_t i = 1; i < sat->learned.count; i++) {
        lw_literal literal = literals[i];
        if (is_redundant(sat, literal, 0))
            continue;
        literals[kept] = literal;
        if (variable_of(sat, literal)->level > variable_of(sat, literals[1])->level) {
            literals[kept] = literals[1];
            literals[1] = literal;
        }
        kept++;
    }
    sat->learned.count = kept;
}

static int by_stamp(const void *a, const void *b)
{
    return LW_COMPARE(((const sighting *)a)->stamp, ((const sighting *)b)->stamp);
}

/* Moves the first `count` variables that were seen to the front of the queue, in their order. */
static void promote(lw_sat *sat, size_t count)
{
    variable *all = sat->variables.items;
    LW_EACH (seen, sat->seen)
        all[seen->variable].mark = UNSEEN;
    sat->seen.count = count;
    LW_SORT(sat->seen, by_stamp);
    LW_EACH (seen, sat->seen) {
        const variable *moved = &all[seen->variable];
        all[moved->older].newer = moved->newer;
        all[moved->newer].older = moved->older;
        enqueue(sat, seen->variable);
    }
    sat->seen.count = 0;
}

static void learn(lw_sat *sat, uint32_t conflict)
{
    sat->conflicts++;
    find_implication_point(sat, conflict);
    size_t involved = sat->seen.count;
    uint32_t glue = mark_levels(sat);
    minimise(sat);
    promote(sat, involved);
    sat->recent_glue += (glue - sat->recent_glue) / CALM;
    sat->total_glue += glue;

    const lw_literal *literals = sat->learned.items;
    size_t size = sat->learned.count;
    go_back(sat, size > 1 ? variable_of(sat, literals[1])->level : 0);
    assign(sat, literals[0], size > 1 ? store(sat, literals, size, glue) : 0);
}

/* Before any decision: stores the clauses again, without the learned ones that are of no use. */
static void reduce(lw_sat *sat)
{
    size_t end = sat->clauses.count;
    sat->clauses.count = 1;
    sat->watches.count = 0;
    LW_EACH (list, sat->lists)
        *list = (watch_list){0};
    for (uint32_t place = 1; place < end;) {
        clause *old = clause_at(sat, place);
        place += words_for(old->size);
        if (old->glue <= PRECIOUS_GLUE || old->is_used)
            add_open_part(sat, old->literals, old->size, old->glue);
    }
    sat->next_reduction = sat->conflicts + FIRST_REDUCTION + sat->conflicts / 16;
}

static bool restarts(lw_sat *sat)
{
    const double margin = 1.1;
    bool is_crowded = sat->conflicts >= sat->next_reduction;
    if (sat->conflicts < sat->next_restart ||
        (!is_crowded && sat->recent_glue * (double)sat->conflicts < margin * sat->total_glue))
        return false;
    sat->next_restart = sat->conflicts + CALM;
    go_back(sat, 0);
    if (is_crowded)
        reduce(sat);
    return true;
}

/* False if no variable is open. */
static bool decide(lw_sat *sat)
{
    const variable *all = sat->variables.items;
    for (; sat->next && sat->truth.items[2 * sat->next]; lw_work++)
        sat->next = all[sat->next].older;
    if (!sat->next)
        return false;
    LW_PUSH(sat->decisions, (uint32_t)sat->trail.count);
    assign(sat, 2 * sat->next + !all[sat->next].phase, 0);
    return true;
}

lw_verdict lw_sat_solve(lw_sat *sat, int64_t limit)
{
    bool is_solved = false;
    while (!sat->is_refuted && !is_solved && lw_work < limit) {
        uint32_t conflict = propagate(sat);
        if (conflict && sat->decisions.count)
            learn(sat, conflict);
        else if (conflict)
            sat->is_refuted = true;
        else
            is_solved = !restarts(sat) && !decide(sat);
    }
    go_back(sat, 0);
    if (sat->is_refuted)
        return LW_UNSATISFIABLE;
    return is_solved ? LW_SATISFIABLE : LW_UNDECIDED;
}

void lw_sat_clear(lw_sat *sat)
{
    sat->variables.count = sat->truth.count = sat->lists.count = sat->watches.count = 0;
    sat->trail.count = sat->level_stamps.count = sat->propagated = 0;
    sat->clauses.count = 1;
    sat->next = 0;
    sat->conflicts = 0;
    sat->next_restart = CALM;
    sat->next_reduction = FIRST_REDUCTION;
    sat->recent_glue = sat->total_glue = 0;
    sat->is_refuted = false;
    assign(sat, lw_sat_variable(sat, true), 0);
}

lw_sat *lw_sat_new(void)
{
    lw_sat *sat = LW_NEW(lw_sat, 1);
    LW_EXTEND(sat->learned, 1);
    LW_EXTEND(sat->clauses, 1);
    lw_sat_clear(sat);
    return sat;
}

void lw_sat_free(lw_sat *sat)
{
    void *vectors[] = {sat->variables.items,   sat->truth.items,     sat->lists.items,
                       sat->watches.items,     sat->clauses.items,   sat->trail.items,
                       sat->learned.items,     sat->decisions.items, sat->seen.items,
                       sat->level_stamps.items};
    for (size_t i = 0; i < LW_COUNT(vectors); i++)
        free(vectors[i]);
    free(sat);
}
