/* Handing out recorders. */
#ifndef LINEWISE_RUNTIME_RECORD_RECORDER_H
#define LINEWISE_RUNTIME_RECORD_RECORDER_H

/* Called once the log is open. Until then nothing is recorded. */
void lw_record_start(void);

#endif
