/* linewise doctor: which parts work on this machine. */
#include "cli.h"

#include "doctor/doctor.h"
#include "show/json.h"
#include "show/page.h"

#include <string.h>

static const struct {
    const char *name;
    lw_style style;
    lw_status status;
} verdicts[] = {
    [LW_HEALTH_OK] = {"ok", LW_STYLE_GOOD, LW_STATUS_OK},
    [LW_HEALTH_FAILED] = {"failed", LW_STYLE_WARNING, LW_STATUS_FINDING},
    [LW_HEALTH_ABSENT] = {"absent", LW_STYLE_FAINT, LW_STATUS_OK},
    [LW_HEALTH_SKIPPED] = {"skipped", LW_STYLE_FAINT, LW_STATUS_INCOMPLETE},
};

enum {
    VERDICT_WIDTH = 9,
    NAME_WIDTH = 13
};

static void print_text(const lw_diagnosis *results)
{
    lw_page page = {stdout, lw_cli_use_colour(stdout)};
    for (const lw_diagnosis *next = results; next < results + LW_DOCTOR_CHECKS; next++) {
        const char *verdict = verdicts[next->health].name;
        lw_page_write(&page, verdicts[next->health].style, verdict);
        printf("%*s%-*s", VERDICT_WIDTH - (int)strlen(verdict), "", NAME_WIDTH, next->name);
        lw_page_write(&page, LW_STYLE_PLAIN, next->detail.message);
        putchar('\n');
        if (next->health != LW_HEALTH_OK)
            printf("%*sNeeded for %s\n", VERDICT_WIDTH + NAME_WIDTH, "", next->needed_for);
    }
}

static void print_json(const lw_diagnosis *results, lw_status status)
{
    printf("{\"ok\": %s, \"version\": \"" LW_VERSION "\", \"llvm\": %d, \"checks\": [",
           status == LW_STATUS_OK ? "true" : "false", LW_LLVM_VERSION);
    for (const lw_diagnosis *next = results; next < results + LW_DOCTOR_CHECKS; next++) {
        printf("%s\n{\"name\": \"%s\"", next == results ? "" : ",", next->name);
        lw_json_member(stdout, "status", verdicts[next->health].name);
        lw_json_member(stdout, "detail", next->detail.message);
        lw_json_member(stdout, "needed_for", next->needed_for);
        putchar('}');
    }
    puts("]}");
}

static lw_status status_of(const lw_diagnosis *results)
{
    lw_status status = LW_STATUS_OK;
    for (size_t i = 0; i < LW_DOCTOR_CHECKS && status != LW_STATUS_FINDING; i++)
        if (verdicts[results[i].health].status != LW_STATUS_OK)
            status = verdicts[results[i].health].status;
    return status;
}

int lw_command_doctor(int argc, char **argv)
{
    static const struct argp parser = {
        .doc = "Tries the compiler, the plugin, the runtime, ptrace and perf on this machine, and "
               "says what to do about each that fails. Exits with 1 if one does, or else with 3 if "
               "one could not be tried."
               "\vExample:\n"
               "  linewise doctor",
    };
    lw_output_format format = LW_FORMAT_TEXT;
    LW_CLI_PARSE(&parser, argc, argv, NULL, LW_FORMAT_PART(&format, LW_FORMAT_JSON));
    lw_diagnosis results[LW_DOCTOR_CHECKS];
    lw_diagnose(results);
    lw_status status = status_of(results);
    if (format == LW_FORMAT_JSON)
        print_json(results, status);
    else
        print_text(results);
    return status;
}
