/* The counts come first, and then each place where knowledge was lost, with its remedy. */
#include "specialize_report.h"

#include "cli.h"
#include "show/escape.h"
#include "show/json.h"
#include "show/page.h"

#include <inttypes.h>

enum {
    MOST_LOSSES_SHOWN = 12
};

static const char *advice_for(lw_arena *arena, const lw_loss *loss)
{
    static const char *const remedies[] = {
        [LW_REMEDY_PURE] = "--pure %s, if it writes nothing that this code reads",
        [LW_REMEDY_PRIVATE] = "--private %s, if only this thread writes it",
        [LW_REMEDY_BOUND] = "--bound %s=TRIPS, to peel further",
        [LW_REMEDY_CONSTANT] = "declaring %s const, if it is",
        [LW_REMEDY_BUDGET] = "a larger --max-%s, or --opaque for what is not worth following",
        [LW_REMEDY_TIME] = "more %s, with --timeout",
    };
    return loss->remedy ? lw_arena_format(arena, remedies[loss->remedy], loss->subject) : NULL;
}

static const char *place_of(lw_arena *arena, const lw_loss *loss)
{
    return loss->file && loss->line ? lw_arena_format(arena, "%s:%u", loss->file, loss->line)
                                    : NULL;
}

static void print_data_json(const lw_checked_data *items, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        printf("%s{\"bytes\": %" PRIu64, i ? ", " : "", items[i].bytes);
        lw_json_member(stdout, "name", items[i].name);
        putchar('}');
    }
}

static void print_unfolded_json(const lw_unfolded *unfolded)
{
    printf(",\n \"unfolded\": {\"instructions\": %" PRIu64 ", \"rehearsed\": %" PRIu64
           ", \"covered\": %" PRIu64 ", \"inlined_calls\": %" PRIu64 "}",
           unfolded->instructions, unfolded->rehearsed, unfolded->covered, unfolded->inlined_calls);
}

void lw_print_specialized_json(lw_specialized *result, const lw_specialization *wanted,
                               const char *output)
{
    lw_specialize_report *report = &result->report;
    printf("{\"specialized\": %s", report->refusal ? "false" : "true");
    lw_json_member(stdout, "function", result->signature);
    lw_json_member(stdout, "output", output);
    lw_json_member(stdout, "refusal", report->refusal);
    printf(",\n \"removed\": {\"instructions\": %" PRIu64 ", \"branches\": %" PRIu64
           ", \"calls\": %" PRIu64 ", \"allocations\": %" PRIu64 "}",
           report->removed.instructions, report->removed.branches, report->removed.calls,
           report->removed.allocations);
    printf(",\n \"residual\": {\"instructions\": %" PRIu64 ", \"functions\": %" PRIu64
           ", \"guards\": %" PRIu64 "}",
           report->residual_instructions, report->residual_functions, report->guards);
    if (wanted->rehearsal.interpreter)
        print_unfolded_json(&report->unfolded);
    printf(",\n \"analysis\": {\"attempts\": %" PRIu64 ", \"steps\": %" PRIu64
           ", \"seconds\": %.6f},\n \"checked\": [",
           report->attempts, report->steps, report->seconds);
    print_data_json(report->checked.items, report->checked.count);
    fputs("],\n \"included\": [", stdout);
    print_data_json(report->included.items, report->included.count);
    fputs("],\n \"losses\": [", stdout);
    LW_EACH (loss, report->losses) {
        printf("%s\n  {\"function\": ", loss > report->losses.items ? "," : "");
        lw_write_quoted(stdout, loss->function);
        lw_json_member(stdout, "source", place_of(&report->arena, loss));
        lw_json_member(stdout, "reason", loss->reason);
        lw_json_member(stdout, "advice", advice_for(&report->arena, loss));
        putchar('}');
    }
    puts("]}");
}

static void print_losses(const lw_page *page, lw_specialize_report *report)
{
    if (report->losses.count)
        puts("\nWhere knowledge was lost:");
    for (size_t i = 0; i < LW_MIN(report->losses.count, MOST_LOSSES_SHOWN); i++) {
        const lw_loss *loss = &report->losses.items[i];
        const char *place = place_of(&report->arena, loss);
        fputs("  ", stdout);
        lw_page_write(page, LW_STYLE_STRONG, place ? place : loss->function);
        fputs(": ", stdout);
        lw_page_write(page, LW_STYLE_PLAIN, loss->reason);
        if (loss->remedy) {
            fputs("\n    Try ", stdout);
            lw_page_write(page, LW_STYLE_PLAIN, advice_for(&report->arena, loss));
        }
        putchar('\n');
    }
    if (report->losses.count > MOST_LOSSES_SHOWN)
        printf("  and in %zu more places, which --format json lists\n",
               report->losses.count - MOST_LOSSES_SHOWN);
}

static const char *counted(lw_specialize_report *report, uint64_t count, const char *noun)
{
    const char *ending = count == 1 ? "" : noun[strlen(noun) - 1] == 'h' ? "es" : "s";
    return lw_arena_format(&report->arena, "%" PRIu64 " %s%s", count, noun, ending);
}

static void print_removed(lw_specialize_report *report)
{
    printf("\n  removed  %s: %s, %s, %s\n",
           counted(report, report->removed.instructions, "instruction"),
           counted(report, report->removed.branches, "branch"),
           counted(report, report->removed.calls, "call"),
           counted(report, report->removed.allocations, "allocation"));
}

static void print_unfolded(lw_specialize_report *report)
{
    const lw_unfolded *unfolded = &report->unfolded;
    printf("\n  ran      %s of its program, in the last of %s\n",
           counted(report, unfolded->rehearsed, "instruction"),
           counted(report, report->attempts, "rehearsal"));
    printf("  unfolded %s, which made %" PRIu64 "%% of that, with %s inlined\n",
           counted(report, unfolded->instructions, "instruction"),
           100 * unfolded->covered / unfolded->rehearsed,
           counted(report, unfolded->inlined_calls, "call"));
}

void lw_print_specialized_text(lw_specialized *result, const lw_specialization *wanted,
                               const char *output)
{
    const lw_page page = {stdout, lw_cli_use_colour(stdout)};
    lw_specialize_report *report = &result->report;
    lw_page_write(&page, LW_STYLE_STRONG, result->signature);
    fputs(report->refusal ? " is unchanged in " : " is specialised in ", stdout);
    lw_page_write(&page, LW_STYLE_PLAIN, output);
    if (report->refusal) {
        printf(": %s\n", report->refusal);
        return;
    }
    (wanted->rehearsal.interpreter ? print_unfolded : print_removed)(report);
    if (report->removed_functions)
        printf("           and all of %s\n",
               counted(report, report->removed_functions, "function"));
    printf("  left     %s in %s, with %s\n",
           counted(report, report->residual_instructions, "instruction"),
           counted(report, report->residual_functions, "function"),
           counted(report, report->guards, "guard"));
    if (report->literal_instructions)
        printf("           and %s in a copy for string literals\n",
               counted(report, report->literal_instructions, "instruction"));
    if (report->threaded_instructions)
        printf("           and %s in a copy for use among threads\n",
               counted(report, report->threaded_instructions, "instruction"));
    LW_EACH (data, report->checked) {
        printf("  checked  %s of ", counted(report, data->bytes, "byte"));
        lw_page_write(&page, LW_STYLE_PLAIN, data->name);
        putchar('\n');
    }
    LW_EACH (data, report->included) {
        printf("  holds    %s of ", counted(report, data->bytes, "byte"));
        lw_page_write(&page, LW_STYLE_PLAIN, data->name);
        putchar('\n');
    }
    print_losses(&page, report);
}
