/* What `linewise train` prints: the runs, the events, the tree and how often it is right. */
#ifndef LINEWISE_TRAIN_SUMMARY_H
#define LINEWISE_TRAIN_SUMMARY_H

#include "classify/learn.h"
#include "show/page.h"

void lw_training_write_text(const lw_page *page, const lw_training *training,
                            const lw_dataset *dataset);
void lw_training_write_json(FILE *file, const lw_training *training, const lw_dataset *dataset);

#endif
