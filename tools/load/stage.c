/* Runs rehearsals. Each starts in a new folder that has the declared files and no others, with the
 * declared arguments and environment. That keeps it off the user's folder, but is no sandbox. */
#include "load/compile.h"

#include "host/child.h"
#include "host/host.h"
#include "runtime/rehearsal/format.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define TABLE_SIZE (LW_REHEARSAL_STEPS * sizeof(lw_rehearsal_step))

enum {
    USUAL_TIMEOUT = 20, /* seconds */
    LONGEST_COMPLAINT = 1000,
};

struct lw_stage {
    const lw_specialization *wanted;
    const char *flags;
    char *folder;
    lw_rehearsal_step *table;
    lw_arena arena;
};

static char *inside(lw_stage *stage, const char *name)
{
    return lw_arena_format(&stage->arena, "%s/%s", stage->folder, name);
}

static void make_parents(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, S_IRWXU);
    }
}

static void write_file(FILE *file, const void *context)
{
    const lw_known_file *known = context;
    fwrite(known->bytes, 1, known->size, file);
}

/* It is deep enough that no path of a file leads out of the stage. */
static char *working_folder(lw_stage *stage)
{
    char *folder = inside(stage, "work/");
    LW_EACH (file, stage->wanted->configuration.files)
        for (const char *up = file->path; (up = strstr(up, "../")); up++)
            folder = lw_arena_format(&stage->arena, "%swork/", folder);
    make_parents(folder);
    return folder;
}

static bool copy_files(lw_stage *stage, const char *folder, lw_error *error)
{
    LW_EACH (file, stage->wanted->configuration.files) {
        if (*file->path == '/')
            continue;
        char *path = lw_arena_format(&stage->arena, "%s%s", folder, file->path);
        make_parents(path);
        if (!lw_write_whole(path, write_file, file, error))
            return false;
    }
    return true;
}

static bool map_table(lw_stage *stage, lw_error *error)
{
    int file = open(inside(stage, "steps"), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    int failure = file < 0 ? errno : posix_fallocate(file, 0, TABLE_SIZE);
    void *table = failure ? MAP_FAILED : mmap(NULL, TABLE_SIZE, PROT_READ, MAP_SHARED, file, 0);
    stage->table = table == MAP_FAILED ? NULL : table;
    if (!stage->table)
        lw_error_set(error, "cannot keep a rehearsal's counts in %s: %s", stage->folder,
                     strerror(failure ? failure : errno));
    if (file >= 0)
        close(file);
    return stage->table;
}

static char *const *arguments_of(lw_stage *stage)
{
    const lw_configuration *configuration = &stage->wanted->configuration;
    const char **words =
        LW_ARENA_NEW(&stage->arena, const char *, configuration->arguments.count + 1);
    for (size_t i = 0; i < configuration->arguments.count; i++)
        words[i] = configuration->arguments.items[i];
    return (char *const *)words;
}

static char *const *environment_of(lw_stage *stage)
{
    const lw_configuration *configuration = &stage->wanted->configuration;
    const char **entries =
        LW_ARENA_NEW(&stage->arena, const char *, configuration->environment.count + 3);
    const char **next = entries;
    *next++ = lw_arena_format(&stage->arena, LW_REHEARSAL_VARIABLE "=%s", inside(stage, "steps"));
    *next++ =
        lw_arena_format(&stage->arena, LW_REHEARSAL_FILES_VARIABLE "=%s", inside(stage, "files"));
    LW_EACH (entry, configuration->environment)
        if (strchr(*entry, '='))
            *next++ = *entry;
    return (char *const *)entries;
}

static bool explain_failure(const lw_child *child, const lw_child_trial *trial, lw_error *error)
{
    char complaint[LONGEST_COMPLAINT + 1] = "";
    FILE *file = fopen(child->errors, "re");
    if (file) {
        complaint[fread(complaint, 1, LONGEST_COMPLAINT, file)] = '\0';
        fclose(file);
    }
    complaint[strcspn(complaint, "\n")] = '\0';
    return LW_FAIL(error,
                   "the rehearsal ended with %s %d%s%s; it has only what --argv, --env, --file and "
                   "--rehearse give it",
                   trial->ending == LW_TRIAL_EXIT ? "status" : "signal", trial->code,
                   *complaint ? ", saying: " : "", complaint);
}

/* One that has gone was the program's own. */
static bool is_declared(const lw_stage *stage, const char *path)
{
    LW_EACH (file, stage->wanted->configuration.files)
        if (lw_is_same_file(file->path, path))
            return true;
    char *folder = realpath(stage->folder, NULL);
    size_t length = folder ? strlen(folder) : 0;
    bool is_inside = folder && strncmp(path, folder, length) == 0 && path[length] == '/';
    free(folder);
    return is_inside || access(path, F_OK) != 0;
}

static bool check_files(const lw_stage *stage, FILE *list, lw_error *error)
{
    char *path = NULL;
    size_t size = 0;
    bool is_clean = true;
    while (is_clean && getdelim(&path, &size, '\0', list) > 0)
        is_clean = is_declared(stage, path) ||
                   LW_FAIL(error,
                           "the rehearsal read %s, of which the result might hold a part; "
                           "declare it with --file",
                           path);
    free(path);
    return is_clean;
}

static void unmap_table(lw_stage *stage)
{
    if (stage->table)
        munmap(stage->table, TABLE_SIZE);
    stage->table = NULL;
}

/* One that is stopped for taking too long has shown enough. */
static bool perform(lw_stage *stage, lw_error *error)
{
    const lw_specialization *wanted = stage->wanted;
    const lw_child child = {inside(stage, "program"),
                            arguments_of(stage),
                            environment_of(stage),
                            wanted->rehearsal.input ? wanted->rehearsal.input : "/dev/null",
                            inside(stage, "errors"),
                            working_folder(stage),
                            wanted->budgets.seconds > 0 ? wanted->budgets.seconds : USUAL_TIMEOUT};
    lw_child_trial trial;
    if (!copy_files(stage, child.folder, error) || !lw_run_child(&child, &trial, error))
        return false;
    if (trial.ending == LW_TRIAL_INTERRUPTED) {
        raise(trial.code);
        return LW_FAIL(error, "the rehearsal was interrupted");
    }
    return trial.ending == LW_TRIAL_TIMEOUT || (trial.ending == LW_TRIAL_EXIT && !trial.code) ||
           explain_failure(&child, &trial, error);
}

static bool perform_and_check(lw_stage *stage, lw_error *error)
{
    FILE *list = fopen(inside(stage, "files"), "w+e");
    if (!list)
        return LW_FAIL(error, "cannot write in %s: %s", stage->folder, strerror(errno));
    bool has_run = perform(stage, error) && check_files(stage, list, error);
    fclose(list);
    return has_run;
}

static const lw_rehearsal_step *run(lw_stage *stage, const void *bitcode, size_t size,
                                    lw_error *error)
{
    unmap_table(stage);
    if (!(stage->folder = lw_scratch_folder_new(error)))
        return NULL;
    lw_error ignored;
    bool has_run =
        (lw_link_bitcode(bitcode, size, stage->flags, inside(stage, "program"), &ignored) ||
         LW_FAIL(error, "the program does not link for its rehearsal; --libs adds to "
                        "the link")) &&
        map_table(stage, error) && perform_and_check(stage, error);
    /* The table stays mapped. With the folder gone, a signal that ends us leaves nothing behind. */
    lw_scratch_folder_free(stage->folder);
    lw_end_children();
    return has_run ? stage->table : NULL;
}

static bool check_input(const char *path, lw_error *error)
{
    struct stat status;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0)
        return LW_FAIL(error, "--rehearse: cannot read %s: %s", path, strerror(errno));
    return S_ISREG(status.st_mode) || S_ISCHR(status.st_mode) ||
           LW_FAIL(error, "--rehearse: %s is not a regular file, and each rehearsal reads it anew",
                   path);
}

bool lw_stage_open(lw_specialization *wanted, const char *cflags, lw_error *error)
{
    lw_rehearsal *rehearsal = &wanted->rehearsal;
    if (!rehearsal->interpreter)
        return true;
    lw_stage *stage = rehearsal->stage = LW_NEW(lw_stage, 1);
    rehearsal->run = run;
    stage->wanted = wanted;
    stage->flags = lw_arena_format(&stage->arena, "%s -x none %s", cflags ? cflags : "",
                                   rehearsal->libraries ? rehearsal->libraries : "");
    return !rehearsal->input || check_input(rehearsal->input, error);
}

void lw_stage_close(lw_stage *stage)
{
    if (!stage)
        return;
    unmap_table(stage);
    lw_arena_free(&stage->arena);
    free(stage);
}
