/* The repeats of a path as JSON. A path's `data` and `instructions` list each lap once, in its
 * place, so that they keep one form; a lap says which of them are its own. */
#include "show/json.h"

#include "distillate/passage.h"

#include <inttypes.h>

typedef struct writer {
    FILE *file;
    lw_names *names;
    lw_trace_list *pieces;
    uint64_t accesses, instructions; /* in the pieces */
} writer;

static void add_piece(writer *writer, lw_trace piece)
{
    LW_PUSH(*writer->pieces, piece);
    writer->accesses += lw_trace_count(piece, LW_EVENT_ACCESS);
    writer->instructions += lw_trace_count(piece, LW_EVENT_INSTRUCTION);
}

/* Each variable's next value in a lap, or with no lap its initial one. */
static void write_values(const writer *writer, const lw_repeat *repeat, const lw_lap *lap)
{
    fprintf(writer->file, ", \"%s\": {", lap ? "next" : "variables");
    for (size_t i = 0; i < repeat->variable_count; i++) {
        const lw_loop_variable *variable = &repeat->variables[i];
        fprintf(writer->file, "%s\"%s\": ", i ? ", " : "",
                lw_name_term(writer->names, variable->symbol));
        lw_write_quoted(writer->file,
                        lw_name_term(writer->names, lw_variable_value(repeat, lap, i)));
    }
    fputc('}', writer->file);
}

static void write_lap(writer *writer, const lw_repeat *repeat, const lw_lap *lap)
{
    uint64_t accesses = writer->accesses, instructions = writer->instructions;
    add_piece(writer, lap->trace);
    fputs("\n     {\"condition\": ", writer->file);
    lw_write_quoted(writer->file, lw_name_lap(writer->names, lap));
    write_values(writer, repeat, lap);
    fprintf(writer->file,
            ", \"data\": [%" PRIu64 ", %" PRIu64 "], \"instructions\": [%" PRIu64 ", %" PRIu64 "]}",
            accesses, writer->accesses, instructions, writer->instructions);
}

static void write_repeat(writer *writer, const lw_passage *passage)
{
    const lw_repeat *repeat = passage->repeat;
    lw_names *names = writer->names;
    fprintf(writer->file, "\n    {\"counter\": \"%s\"", lw_name_term(names, repeat->counter));
    lw_json_member(writer->file, "trips", lw_name_term(names, lw_passage_trips(passage)));
    lw_json_member(writer->file, "bound",
                   repeat->bound ? lw_name_term(names, repeat->bound) : NULL);
    write_values(writer, repeat, NULL);
    fputs(", \"laps\": [", writer->file);
    for (size_t i = 0; i < repeat->lap_count; i++) {
        fputs(i ? "," : "", writer->file);
        write_lap(writer, repeat, &repeat->laps[i]);
    }
    fputs("]}", writer->file);
}

void lw_json_repeats(FILE *file, lw_names *names, const lw_distillate *distillate,
                     const lw_node_list *route, lw_trace_list *pieces)
{
    writer writer = {.file = file, .names = names, .pieces = pieces};
    uint32_t leaf = LW_LAST(*route);
    lw_json_member(file, "instruction_count", lw_name_length(names, leaf, LW_EVENT_INSTRUCTION));
    lw_json_member(file, "access_count", lw_name_length(names, leaf, LW_EVENT_ACCESS));

    lw_passage_list passages = {0};
    lw_distillate_passages(distillate, leaf, &passages);
    size_t written = 0;
    fputs(",\n   \"repeats\": [", file);
    LW_EACH (node, *route) {
        lw_trace piece = distillate->nodes.items[*node].trace, rest = piece;
        for (lw_event event; written < passages.count && lw_event_take(&rest, &event);) {
            if (event.kind != LW_EVENT_REPEAT)
                continue;
            add_piece(&writer, (lw_trace){piece.bytes, piece.size - rest.size});
            piece = rest;
            fputs(written ? "," : "", file);
            write_repeat(&writer, &passages.items[written++]);
        }
        add_piece(&writer, piece);
    }
    fputc(']', file);
    free(passages.items);
}
