/* Runs a program with its logs in a folder that is then removed. */
#include "sweep/trial.h"

#include "host/host.h"
#include "log/export.h"

#include <dirent.h>
#include <unistd.h>

/* A process that was killed as it began may have left a file that is not yet a log. */
static void collect_logs(const char *folder, lw_report *report)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        char *path = lw_format("%s/%s", folder, entry->d_name);
        lw_error unreadable;
        if (*entry->d_name != '.')
            lw_report_add(report, path, &unreadable);
        free(path);
    }
    closedir(listing);
}

bool lw_trial_run(const lw_trial_setup *setup, lw_child_trial *trial, lw_report *report,
                  lw_error *error)
{
    char *folder = lw_scratch_folder_new(error);
    if (!folder)
        return false;
    char *log = lw_format("%s/log", folder);
    lw_log_export_path(log);
    free(log);
    setenv(LW_FAULT_VARIABLE, setup->rules, 1);
    const lw_child child = {setup->command[0], setup->command, environ,
                            setup->input,      "/dev/null",    .timeout = setup->timeout};
    bool has_run = lw_run_child(&child, trial, error);
    collect_logs(folder, report);
    lw_scratch_folder_free(folder);
    return has_run;
}
