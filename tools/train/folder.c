/* Reads runs that the user has counted with `perf stat`, and sorted into a folder for each class.
 */
#include "train/gather.h"

#include "counters/perf_stat.h"

#include <dirent.h>
#include <errno.h>

typedef struct {
    lw_dataset *dataset;
    const char *folder, *source;
    lw_class label;
} place;

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static bool read_run(const place *from, const char *name, lw_error *error)
{
    char *path = lw_format("%s/%s/%s", from->folder, lw_class_names[from->label], name);
    char *program = lw_format("%.*s", (int)strcspn(name, "-."), name);
    lw_profile profile = {0};
    bool is_read = lw_perf_stat_read(&profile, path, from->source, error) &&
                   lw_dataset_add(from->dataset, &profile, from->label, program, path, error);
    lw_profile_free(&profile);
    free(program);
    free(path);
    return is_read;
}

static bool read_class(const place *from, lw_error *error)
{
    char *path = lw_format("%s/%s", from->folder, lw_class_names[from->label]);
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, is_visible, alphasort);
    bool is_read =
        count > 0 || LW_FAIL(error,
                             "cannot read runs from %s: %s. Each of good, bad-fs and bad-ma "
                             "is a folder of files from `perf stat -x,`",
                             path, count ? strerror(errno) : "it is empty");
    for (int i = 0; i < count; i++) {
        is_read = is_read && read_run(from, entries[i]->d_name, error);
        free(entries[i]);
    }
    free((void *)entries);
    free(path);
    return is_read;
}

bool lw_gather_perf_stat(lw_dataset *dataset, const char *folder, const char *source,
                         lw_error *error)
{
    for (lw_class label = 0; label < LW_CLASSES; label++)
        if (!read_class(&(place){dataset, folder, source, label}, error))
            return false;
    return true;
}
