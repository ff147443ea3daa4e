/* corrupt HOW IN OUT: copies a distillate with one thing wrong in it, and its checksum right. */
#include "distillate/distillate.h"

#include <stdio.h>

typedef LW_VECTOR(lw_event) event_list;

static void append_events(event_list *events, lw_trace rest)
{
    for (lw_event next; lw_event_take(&rest, &next);)
        LW_PUSH(*events, next);
}

/* The last event of a kind on the root's stretch, which every path shares. */
static lw_event *last_event(const event_list *events, lw_event_kind kind)
{
    for (size_t i = events->count; i--;)
        if (events->items[i].kind == kind)
            return &events->items[i];
    fputs("corrupt: the root has no such event\n", stderr);
    exit(EXIT_FAILURE);
}

static lw_access *last_access(lw_distillate *distillate, const event_list *events)
{
    return &distillate->accesses.items[last_event(events, LW_EVENT_ACCESS)->index];
}

static void drop(event_list *events, lw_event *event)
{
    events->count--;
    memmove(event, event + 1, (size_t)(events->items + events->count - event) * sizeof *event);
}

static lw_node *first_leaf(lw_distillate *distillate)
{
    lw_node *node = distillate->nodes.items;
    while (node->condition)
        node = &distillate->nodes.items[node->children[0]];
    return node;
}

/* An address that is right for the stored witness alone: what a concrete trace would say. */
static void pin_stack(lw_distillate *distillate)
{
    lw_binding_list room = {0};
    lw_witness witness = lw_witness_expand(first_leaf(distillate)->witness, &room);
    for (size_t i = 0; i < witness.count; i++)
        LW_EACH (access, distillate->accesses)
            if (access->part == distillate->stack_pointer &&
                access->part == witness.bindings[i].unknown)
                access->part = lw_const(distillate->terms, witness.bindings[i].value, 64);
    free(room.items);
}

/* As if the explorer had taken the false side of the only fork for infeasible. */
static void drop_fork(lw_distillate *distillate, event_list *events)
{
    lw_node *root = distillate->nodes.items;
    *root = distillate->nodes.items[root->children[1]];
    distillate->nodes.count = 1;
    append_events(events, root->trace);
}

static bool corrupt(const char *how, lw_distillate *distillate, event_list *events)
{
    lw_node *root = distillate->nodes.items;
    if (strcmp(how, "address") == 0)
        last_event(events, LW_EVENT_ACCESS)->offset++;
    else if (strcmp(how, "pinned-address") == 0)
        pin_stack(distillate);
    else if (strcmp(how, "size") == 0)
        last_access(distillate, events)->size *= 2;
    else if (strcmp(how, "kind") == 0)
        last_access(distillate, events)->kind = LW_ACCESS_RMW;
    else if (strcmp(how, "missing-access") == 0)
        drop(events, last_event(events, LW_EVENT_ACCESS));
    else if (strcmp(how, "extra-access") == 0)
        LW_PUSH(*events, *last_event(events, LW_EVENT_ACCESS));
    else if (strcmp(how, "instruction") == 0)
        last_event(events, LW_EVENT_INSTRUCTION)->index--;
    else if (strcmp(how, "missing-instruction") == 0)
        drop(events, last_event(events, LW_EVENT_INSTRUCTION));
    else if (strcmp(how, "condition") == 0)
        root->condition = lw_not(distillate->terms, root->condition);
    else if (strcmp(how, "fork") == 0)
        drop_fork(distillate, events);
    else if (strcmp(how, "end") == 0)
        first_leaf(distillate)->end = LW_END_TRAP;
    else if (strcmp(how, "effects") == 0)
        first_leaf(distillate)->effects = 0;
    else
        return strcmp(how, "nothing") == 0;
    return true;
}

static bool rewrite(const char *how, lw_distillate *distillate, const char *path, lw_error *error)
{
    event_list events = {0};
    append_events(&events, distillate->nodes.items->trace);
    bool known = corrupt(how, distillate, &events);

    lw_bytes bytes = {0};
    LW_EACH (event, events)
        lw_event_put(&bytes, *event);
    distillate->nodes.items->trace = (lw_trace){bytes.items, bytes.count};
    bool saved = known ? lw_distillate_save(distillate, path, error)
                       : LW_FAIL(error, "no corruption is called %s", how);
    free(bytes.items);
    free(events.items);
    return saved;
}

int main(int argc, char **argv)
{
    lw_error error = {"usage: corrupt HOW IN OUT"};
    lw_distillate *distillate = argc == 4 ? lw_distillate_load(argv[2], &error) : NULL;
    bool done = distillate && rewrite(argv[1], distillate, argv[3], &error);
    if (!done)
        fprintf(stderr, "corrupt: %s\n", error.message);
    lw_distillate_free(distillate);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
