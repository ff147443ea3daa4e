/* Tells the programs that we start where to write their logs. */
#ifndef LINEWISE_LOG_EXPORT_H
#define LINEWISE_LOG_EXPORT_H

/* The first process to start gets `path`, and each other one adds its id. */
void lw_log_export_path(const char *path);

#endif
