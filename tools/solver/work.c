/* The clock of work.h. */
#include "solver/work.h"

_Thread_local int64_t lw_work;
