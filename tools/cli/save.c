/* Names the files that distillates go to, and writes them. */
#include "save.h"

#include "host/host.h"
#include "show/show.h"
#include "support/hash.h"

#include <ctype.h>
#include <errno.h>
#include <sys/stat.h>

/* With what is awkward in a file's name replaced. */
static char *file_name(const char *function)
{
    const int longest = 200;
    char *name = lw_format("%.*s.distillate", longest, function);
    for (unsigned char *next = (unsigned char *)name; *next; next++)
        if (isascii(*next) && !isalnum(*next) && *next != '.')
            *next = '_';
    return name;
}

static bool make_folder(const char *path, lw_error *error)
{
    struct stat status;
    if (stat(path, &status) == 0)
        return S_ISDIR(status.st_mode) ||
               LW_FAIL(error, "%s is not a folder, and there is a distillate for each function",
                       path);
    return mkdir(path, S_IRWXU | S_IRWXG | S_IRWXO) == 0 || errno == EEXIST ||
           LW_FAIL(error, "cannot make the folder %s: %m", path);
}

static bool have_own_files(const lw_functions *functions, lw_error *error)
{
    lw_map taken = {0};
    const char *rival = NULL;
    for (size_t i = 0; i < functions->names.count && !rival; i++) {
        char *name = file_name(functions->names.items[i]);
        uint64_t key = lw_hash_bytes(name, strlen(name));
        if ((rival = lw_map_get_pointer(&taken, key)))
            lw_error_set(error, "'%s' and '%s' would both go to %s; distil one of them alone",
                         rival, functions->names.items[i], name);
        lw_map_put_pointer(&taken, key, functions->names.items[i]);
        free(name);
    }
    lw_map_free(&taken);
    return !rival;
}

bool lw_functions_make_room(const lw_functions *functions, const char *folder, lw_error *error)
{
    return have_own_files(functions, error) && (!folder || make_folder(folder, error));
}

char *lw_distillate_path(const char *output, bool is_folder, const char *function)
{
    if (output && !is_folder && !lw_is_folder(output))
        return lw_format("%s", output);
    char *name = file_name(function);
    char *path = lw_format("%s%s%s", output ? output : "", output ? "/" : "", name);
    free(name);
    return path;
}

bool lw_check_distillate_path(const char *path, lw_error *error)
{
    if (lw_is_run_log(path))
        return LW_FAIL(error, "%s is a run log; name another file with -o", path);
    return lw_can_write(path, error);
}

lw_status lw_cli_save(const lw_distillate *distillate, const char *path, lw_output_format format,
                      bool is_first)
{
    lw_error error;
    if (!lw_distillate_save(distillate, path, &error))
        return lw_cli_fail(&error);
    if (!is_first)
        fputs(format == LW_FORMAT_JSON ? "," : "\n", stdout);
    if (format == LW_FORMAT_JSON)
        lw_show_summary_json(distillate, path, stdout);
    else
        lw_show_summary(distillate, path, stdout, lw_cli_use_colour(stdout));
    return lw_distillate_is_complete(distillate) ? LW_STATUS_OK : LW_STATUS_INCOMPLETE;
}
