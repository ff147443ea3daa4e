/* Hands the distillate to Python in two files that have no names, and waits for the answer. */
#include "python/projection.h"

#include "host/child.h"
#include "host/host.h"
#include "show/show.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* The child inherits it. */
static FILE *open_scratch(void)
{
    int descriptor = memfd_create("linewise", 0);
    return descriptor < 0 ? NULL : fdopen(descriptor, "w+");
}

static bool rewind_written(FILE *file)
{
    return fflush(file) == 0 && !ferror(file) && lseek(fileno(file), 0, SEEK_SET) == 0;
}

static bool has_answered(int status, const char *script, lw_error *error)
{
    if (WIFSIGNALED(status))
        return LW_FAIL(error, "%s gave no answer: %s", script, strsignal(WTERMSIG(status)));
    return !WEXITSTATUS(status) || LW_FAIL(error, "%s gave no answer", script);
}

static bool run_python(const char *script, FILE *program, FILE *glossary, FILE *answer,
                       lw_error *error)
{
    const char *chosen = getenv("LINEWISE_PYTHON"),
               *python = chosen && *chosen ? chosen : "python3";
    char *runner = lw_install_path("python/run_projector.py");
    char *files = lw_format("%d,%d", fileno(program), fileno(glossary));
    const char *arguments[] = {python, "-B", runner, script, files, NULL};
    int streams[] = {STDIN_FILENO, answer ? fileno(answer) : STDOUT_FILENO, STDERR_FILENO};
    int status, failure = lw_run_to_end(arguments, streams, NULL, &status);
    free(files);
    free(runner);
    if (failure)
        return LW_FAIL(error, "cannot run %s: %s; LINEWISE_PYTHON can name another Python", python,
                       strerror(failure));
    return has_answered(status, script, error);
}

bool lw_projection_run(const lw_projection *projection, lw_error *error)
{
    FILE *program = open_scratch(), *glossary = open_scratch();
    if (program && glossary) {
        /* In this order, since naming adds terms that the program has to have. */
        lw_write_glossary(projection, glossary);
        lw_show_python_tables(projection->mix->distillate, program);
    }
    bool is_answered =
        program && glossary && rewind_written(program) && rewind_written(glossary)
            ? run_python(projection->script, program, glossary, projection->answer, error)
            : LW_FAIL(error, "cannot hand the distillate to Python: %s", strerror(errno));
    if (program)
        fclose(program);
    if (glossary)
        fclose(glossary);
    return is_answered;
}
