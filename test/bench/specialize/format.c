/* stb_sprintf, from Debian's libstb-dev. */
#define STB_SPRINTF_IMPLEMENTATION
#include <stb/stb_sprintf.h>

int format_record(char *line, const char *format, const char *name, int number, unsigned flags)
{
    return stbsp_sprintf(line, format, name, number, flags);
}
