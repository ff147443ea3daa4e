/* A distillate as JSON. It grows with paths times their length, so it is streamed, and what repeats
 * is formatted only once. */
#include "show/json.h"

#include "show/show.h"
#include "show/summary.h"
#include "support/hash.h"

#include <inttypes.h>

enum {
    CACHED_EVENTS = 1 << 15
};

typedef struct cached_event {
    lw_event event;
    uint32_t instruction; /* that an access belongs to */
    char *text;
    size_t length;
} cached_event;

typedef struct json {
    const lw_distillate *distillate;
    lw_names *names;
    FILE *file;
    cached_event *cache; /* direct-mapped */
    lw_node_list route;
    lw_trace_list pieces; /* of the current path */
} json;

void lw_json_member(FILE *file, const char *key, const char *value)
{
    if (!value)
        return;
    fprintf(file, ", \"%s\": ", key);
    lw_write_quoted(file, value);
}

void lw_json_place(FILE *file, lw_names *names, const lw_instruction *instruction)
{
    lw_json_member(file, "source", lw_name_position(names, instruction));
    lw_json_member(file, "file", instruction ? instruction->file : NULL);
}

static void write_access(const json *json, const cached_event *entry, FILE *file)
{
    lw_names *names = json->names;
    const lw_access *access = &json->distillate->accesses.items[entry->event.index];
    const lw_instruction *instruction = &json->distillate->instructions.items[entry->instruction];
    fprintf(file, "\n    {\"kind\": \"%s\"", lw_name_access_kind(access->kind));
    lw_json_member(file, "address", lw_name_address(names, access, entry->event.offset));
    fprintf(file, ", \"size\": %" PRIu32, access->size);
    const char *field = lw_name_field(names, access, entry->event.offset);
    const char *source = lw_name_source(names, instruction);
    lw_json_member(file, "field", field);
    lw_json_member(file, "last_field", lw_name_last_field(names, access, entry->event.offset));
    lw_json_member(file, "source", source);
    fprintf(file, "%s%s", field ? "" : ", \"field\": null", source ? "" : ", \"source\": null");
    lw_json_member(file, "instruction", lw_name_instruction(names, instruction));
    fputc('}', file);
}

static const char *name_event(const json *json, lw_event event)
{
    const lw_distillate *distillate = json->distillate;
    if (event.kind == LW_EVENT_INSTRUCTION)
        return lw_name_instruction(json->names, &distillate->instructions.items[event.index]);
    if (event.kind == LW_EVENT_ASSUME)
        return lw_name_precondition(json->names, &distillate->preconditions.items[event.index]);
    return lw_name_alias(json->names, &distillate->aliases.items[event.index]);
}

/* An event as an element of an array, with a comma before it. */
static const cached_event *formatted(json *json, lw_event event, uint32_t instruction)
{
    uint64_t key = (uint64_t)event.index << LW_EVENT_KIND_BITS | event.kind;
    if (event.kind == LW_EVENT_ACCESS)
        key = lw_hash_mix(key << 24 ^ instruction, (uint64_t)event.offset);
    cached_event *entry = &json->cache[key % CACHED_EVENTS];
    if (entry->text && entry->event.kind == event.kind && entry->event.index == event.index &&
        entry->event.offset == event.offset && entry->instruction == instruction)
        return entry;

    free(entry->text);
    *entry = (cached_event){.event = event, .instruction = instruction};
    FILE *text = open_memstream(&entry->text, &entry->length);
    fputc(',', text);
    if (event.kind == LW_EVENT_ACCESS) {
        write_access(json, entry, text);
    } else {
        fputc(' ', text);
        lw_write_quoted(text, name_event(json, event));
    }
    fclose(text);
    lw_names_tidy(json->names);
    return entry;
}

/* The events of one kind on the current path, as an array. */
static void write_events(json *json, const char *key, lw_event_kind kind)
{
    size_t skipped = kind == LW_EVENT_ACCESS ? strlen(",") : strlen(", ");
    uint32_t instruction = 0;
    fprintf(json->file, ",\n   \"%s\": [", key);
    LW_EACH (piece, json->pieces) {
        lw_trace rest = *piece;
        for (lw_event event; lw_event_take(&rest, &event);) {
            if (event.kind == kind) {
                const cached_event *entry = formatted(json, event, instruction);
                fwrite_unlocked(entry->text + skipped, 1, entry->length - skipped, json->file);
                skipped = 0;
            } else if (kind == LW_EVENT_ACCESS && event.kind == LW_EVENT_INSTRUCTION) {
                instruction = event.index;
            }
        }
    }
    fputc(']', json->file);
}

/* Each with the number of the path's accesses that come before it. */
static void write_gaps(json *json)
{
    const lw_distillate *distillate = json->distillate;
    const lw_instruction *latest = NULL;
    size_t accesses = 0, gaps = 0;
    fputs(",\n   \"gaps\": [", json->file);
    LW_EACH (piece, json->pieces) {
        lw_trace rest = *piece;
        for (lw_event event; lw_event_take(&rest, &event);) {
            accesses += event.kind == LW_EVENT_ACCESS;
            if (event.kind == LW_EVENT_INSTRUCTION)
                latest = &distillate->instructions.items[event.index];
            if (event.kind != LW_EVENT_GAP)
                continue;
            fprintf(json->file, "%s{\"after\": %zu", gaps++ ? ", " : "", accesses);
            lw_json_member(json->file, "callee", distillate->gaps.items[event.index]);
            lw_json_member(json->file, "source", lw_name_source(json->names, latest));
            fputc('}', json->file);
        }
    }
    fputc(']', json->file);
}

/* The values of the unknowns in a state that takes the path. */
static void write_witness(json *json, lw_witness witness)
{
    fputs(",\n   \"inputs\": {", json->file);
    for (size_t i = 0; i < witness.count; i++) {
        fputs(i ? ", " : "", json->file);
        lw_write_quoted(json->file, lw_name_term(json->names, witness.bindings[i].unknown));
        fprintf(json->file, ": %" PRIu64, witness.bindings[i].value);
        lw_names_tidy(json->names);
    }
    fputc('}', json->file);
}

static void write_ending(FILE *file, lw_ending ending)
{
    lw_json_member(file, "source", ending.source);
    lw_json_member(file, "reason", ending.reason);
    lw_json_member(file, "hint", ending.hint);
}

static void write_path(json *json, size_t number, uint32_t leaf)
{
    lw_ending ending = lw_name_ending(json->names, leaf);
    fprintf(json->file, "\n  {\"number\": %zu", number);
    lw_json_member(json->file, "condition", lw_name_route(json->names, leaf));
    lw_json_member(json->file, "end", ending.kind);
    write_ending(json->file, ending);
    const lw_node *node = &json->distillate->nodes.items[leaf];
    if (json->distillate->coverage == LW_COVERAGE_COUNTED)
        fprintf(json->file, ", \"count\": %" PRIu64, node->count);
    if (json->distillate->coverage != LW_COVERAGE_EXHAUSTIVE && node->witness) {
        lw_binding_list room = {0};
        write_witness(json, lw_witness_expand(node->witness, &room));
        free(room.items);
    }
    lw_distillate_route(json->distillate, leaf, &json->route);
    json->pieces.count = 0;
    if (lw_names_progress(json->names, leaf).repeats)
        lw_json_repeats(json->file, json->names, json->distillate, &json->route, &json->pieces);
    else
        LW_EACH (index, json->route)
            LW_PUSH(json->pieces, json->distillate->nodes.items[*index].trace);
    if (json->distillate->gaps.count)
        write_gaps(json);
    if (json->distillate->preconditions.count)
        write_events(json, "preconditions", LW_EVENT_ASSUME);
    if (json->distillate->aliases.count)
        write_events(json, "aliases", LW_EVENT_ALIAS);
    write_events(json, "data", LW_EVENT_ACCESS);
    write_events(json, "instructions", LW_EVENT_INSTRUCTION);
    fputc('}', json->file);
    lw_names_tidy(json->names);
}

static void write_paths(json *json, size_t only)
{
    lw_node_list leaves = {0};
    lw_distillate_paths(json->distillate, &leaves);
    size_t first = only ? only : 1, last = only ? only : leaves.count;
    fputs(",\n \"paths\": [", json->file);
    for (size_t number = first; number <= last && !ferror(json->file); number++) {
        fputs(number > first ? "," : "", json->file);
        write_path(json, number, leaves.items[number - 1]);
    }
    fputc(']', json->file);
    free(leaves.items);
}

static void write_preconditions(const json *json)
{
    const char *text;
    fputs(",\n \"preconditions\": [", json->file);
    for (size_t i = 0; (text = lw_general_precondition(json->distillate, i)); i++) {
        fputs(lw_json_joint(i), json->file);
        lw_write_quoted(json->file, text);
    }
    LW_EACH (precondition, json->distillate->preconditions) {
        fputs(",\n  ", json->file);
        lw_write_quoted(json->file, lw_name_precondition(json->names, precondition));
        lw_names_tidy(json->names);
    }
    fputc(']', json->file);
}

void lw_json_definitions(FILE *file, const lw_names *names)
{
    const lw_definition *definition;
    fputs(",\n \"definitions\": {", file);
    for (size_t i = 0; (definition = lw_names_definition(names, i)); i++) {
        fprintf(file, "%s\n  \"%s\": ", i ? "," : "", definition->name);
        lw_write_quoted(file, definition->text);
    }
    fputc('}', file);
}

static void write_extremes(FILE *file, const char *key, const lw_extremes *extremes)
{
    if (extremes)
        fprintf(file, ", \"min_%s\": %" PRIu64 ", \"max_%s\": %" PRIu64, key, extremes->least, key,
                extremes->most);
    else
        fprintf(file, ", \"min_%s\": null, \"max_%s\": null", key, key);
}

void lw_summary_open_json(const lw_path_summary *summary, FILE *file)
{
    fputs("{\"function\": ", file);
    lw_write_quoted(file, summary->distillate->function);
    lw_json_member(file, "level", lw_name_level(summary->distillate->level));
    fprintf(file, ", \"complete\": %s, \"exhaustive\": %s",
            lw_json_truth(lw_distillate_is_complete(summary->distillate)),
            lw_json_truth(summary->distillate->coverage == LW_COVERAGE_EXHAUSTIVE));
    if (summary->distillate->coverage == LW_COVERAGE_COUNTED)
        fprintf(file, ", \"calls\": %" PRIu64 ", \"dropped\": %" PRIu64, summary->calls,
                summary->distillate->dropped);
    lw_json_member(file, "loss", summary->distillate->loss);
    lw_json_member(file, "build_id", summary->distillate->build_id);
    fprintf(file, ",\n \"path_count\": %zu", summary->paths);
    write_extremes(file, "instructions", summary->looping ? NULL : &summary->instructions);
    write_extremes(file, "accesses", summary->looping ? NULL : &summary->accesses);
    fputs(",\n \"incomplete\": [", file);
    LW_EACH (obstacle, summary->obstacles) {
        fprintf(file, "%s\n  {\"path_count\": %zu", obstacle > summary->obstacles.items ? "," : "",
                obstacle->paths);
        write_ending(file, lw_name_ending(summary->names, obstacle->leaf));
        fputc('}', file);
    }
    fputc(']', file);
}

void lw_show_summary_json(const lw_distillate *distillate, const char *saved_as, FILE *file)
{
    lw_path_summary summary = lw_summary_new(distillate);
    lw_summary_open_json(&summary, file);
    lw_json_member(file, "output", saved_as);
    fputs("}\n", file);
    lw_summary_free(&summary);
}

void lw_show_json(const lw_distillate *distillate, const lw_show_options *options, FILE *file)
{
    lw_path_summary summary = lw_summary_new(distillate);
    json json = {.distillate = distillate,
                 .names = summary.names,
                 .file = file,
                 .cache = LW_NEW(cached_event, CACHED_EVENTS)};
    lw_summary_open_json(&summary, file);
    write_preconditions(&json);
    write_paths(&json, options->path);
    lw_json_definitions(file, summary.names);
    fputs("}\n", file);

    for (size_t i = 0; i < CACHED_EVENTS; i++)
        free(json.cache[i].text);
    free(json.cache);
    free(json.route.items);
    free(json.pieces.items);
    lw_summary_free(&summary);
}
