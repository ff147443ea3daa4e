/* Finds Clang. */
#include "host/clang.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *lw_clang(void)
{
    const char *chosen = getenv("LINEWISE_CLANG");
    if (chosen && *chosen)
        return chosen;
    return access(LW_LLVM_BINDIR "/clang", X_OK) == 0 ? LW_LLVM_BINDIR "/clang" : LW_CLANG_NAME;
}

bool lw_explain_missing_clang(int failure, lw_error *error)
{
    return LW_FAIL(error,
                   "cannot run %s: %s; install " LW_CLANG_NAME ", or name it in LINEWISE_CLANG",
                   lw_clang(), strerror(failure));
}
