/* Stands in for OpenSSL's error queue, which allocates and locks. */
int last_reason;

void ERR_new(void)
{
    last_reason = 0;
}

void ERR_set_debug(const char *file, int line, const char *function)
{
    (void)file, (void)line, (void)function;
}

void ERR_set_error(int library, int reason, const char *format, ...)
{
    (void)library, (void)format;
    last_reason = reason;
}
