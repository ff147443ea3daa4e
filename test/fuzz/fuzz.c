/* Runs a command with its output caught, and checks that output. */
#include "fuzz.h"

#include "host/host.h"

#include <ctype.h>
#include <jansson.h>
#include <unistd.h>

enum {
    MOST_WORDS = 32
};

static char *folder, *input, *output;
static uint64_t input_hash;

void fuzz_fail(const char *claim)
{
    dprintf(STDERR_FILENO, "this does not hold: %s\n", claim);
    abort();
}

static void remove_folder(void)
{
    lw_scratch_folder_free(folder);
}

const char *fuzz_save(const void *bytes, size_t size)
{
    if (!folder) {
        FUZZ_CHECK(folder = lw_scratch_folder_new(&(lw_error){""}));
        input = lw_format("%s/input", folder);
        output = lw_format("%s/output", folder);
        atexit(remove_folder);
    }
    input_hash = lw_hash_bytes(bytes, size);
    unlink(input);
    FILE *file = fopen(input, "we");
    FUZZ_CHECK(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
    return input;
}

const char *fuzz_output(void)
{
    return output;
}

typedef struct capture {
    FILE **stream, *real;
    char *text;
    size_t size;
} capture;

static void begin_capture(capture *caught, FILE **stream)
{
    *caught = (capture){.stream = stream, .real = *stream};
    *stream = open_memstream(&caught->text, &caught->size);
}

static void end_capture(capture *caught)
{
    fclose(*caught->stream);
    *caught->stream = caught->real;
}

static void check_json(const capture *printed)
{
    json_error_t problem;
    json_t *json = json_loadb(printed->text, printed->size, JSON_DECODE_INT_AS_REAL, &problem);
    if (!json)
        fuzz_fail(lw_format("the output is JSON (line %d: %s)", problem.line, problem.text));
    json_decref(json);
}

static void check_is_text(const capture *caught)
{
    for (size_t i = 0; i < caught->size; i++)
        if (iscntrl((unsigned char)caught->text[i]) && caught->text[i] != '\n')
            fuzz_fail(lw_format("no control character is printed: %.200s",
                                caught->text + i - LW_MIN(i, 100)));
}

lw_status fuzz_run(int (*command)(int argc, char **argv), const char **words)
{
    int count = 0;
    bool is_json = false;
    for (; words[count]; count++)
        is_json |= strcmp(words[count], "json") == 0 && strcmp(words[count - 1], "--format") == 0;
    capture printed, said;
    begin_capture(&printed, &stdout);
    begin_capture(&said, &stderr);
    lw_status status = command(count, (char **)words);
    end_capture(&printed);
    end_capture(&said);
    FUZZ_CHECK(status != LW_STATUS_BAD_INPUT || said.size > sizeof "linewise: \n");
    check_is_text(&printed);
    check_is_text(&said);
    if (is_json && status != LW_STATUS_BAD_INPUT)
        check_json(&printed);
    free(printed.text);
    free(said.text);
    return status;
}

static lw_status report_as(const char *format, const char **words)
{
    const char *all[MOST_WORDS] = {"report", "--format", format};
    for (size_t i = 0; words[i]; i++)
        all[3 + i] = words[i];
    return fuzz_run(lw_command_report, all);
}

lw_status fuzz_report(const char **words)
{
    lw_status status = report_as("text", words);
    FUZZ_CHECK(status == LW_STATUS_BAD_INPUT || report_as("json", words) == status);
    if (status != LW_STATUS_BAD_INPUT && input_hash % 8 == 0) /* it is slow */
        FUZZ_CHECK(report_as("html", words) == status);
    return status;
}

uint64_t fuzz_number(uint64_t *seed, uint64_t old)
{
    switch (fuzz_below(seed, 8)) {
    case 0:
        return 0;
    case 1:
    case 2:
        return old + fuzz_below(seed, 9) - 4;
    case 3:
        return fuzz_below(seed, old % 4096 + 2);
    case 4:
        return fuzz_below(seed, 80);
    case 5:
        return old ^ UINT64_C(1) << fuzz_below(seed, 64);
    case 6:
        return (UINT64_C(1) << fuzz_below(seed, 64)) - fuzz_below(seed, 2);
    default:
        return (UINT64_MAX >> 32 * fuzz_below(seed, 2)) - fuzz_below(seed, 9);
    }
}
