/* Parses a line of `perf stat -x`:
 *
 *     [time] [place [CPUs]] count unit event [variance] run-time percentage [metric unit]
 *
 * perf quotes nothing, so the line cannot be split at the separator. With a comma, that is also in
 * `cpu/event=0xd2,umask=4/` and, in many locales, in `100,00`. Each field is matched by its shape
 * instead, and the event's name ends where the fields after it match. */
#include "counters/perf_stat.h"

#include "support/text.h"

#include <ctype.h>
#include <math.h>

#define DIGITS "0123456789"

enum {
    TIME_DECIMALS = 9,
    LONGEST_NUMBER = 40,
    LONGEST_LINE = 1024, /* a longer one is the program's */
};

/* Each take_ function moves on if it succeeds, and only then. */
typedef struct {
    const char *next, *separator;
} cursor;

static bool take_text(cursor *at, const char *text)
{
    bool matches = lw_starts_with(at->next, text);
    at->next += matches ? strlen(text) : 0;
    return matches;
}

static bool take_end_of_field(cursor *at)
{
    return !*at->next || take_text(at, at->separator);
}

/* A field of `length` characters, and then `suffix`. */
static bool take_field(cursor *at, size_t length, const char *suffix)
{
    cursor after = {at->next + length, at->separator};
    if (!take_text(&after, suffix) || !take_end_of_field(&after))
        return false;
    *at = after;
    return true;
}

static bool take_integer(cursor *at)
{
    return isdigit((unsigned char)*at->next) && take_field(at, strspn(at->next, DIGITS), "");
}

static size_t decimals_of(const char *number)
{
    const char *mark = number + strspn(number, DIGITS);
    return *mark == '.' || *mark == ',' ? strspn(mark + 1, DIGITS) : 0;
}

/* With a decimal point or a decimal comma. */
static bool take_number(cursor *at, const char *suffix, double *number)
{
    const char *start = at->next;
    size_t whole = strspn(start, DIGITS), decimals = decimals_of(start);
    size_t length = whole + (decimals ? 1 + decimals : 0);
    if (!whole || length >= LONGEST_NUMBER || !take_field(at, length, suffix))
        return false;
    char text[LONGEST_NUMBER] = {0};
    memcpy(text, start, length);
    text[whole] = '.';
    *number = strtod(text, NULL);
    return true;
}

/* perf writes a time with nine decimals, and no count with more than six. */
static bool take_time(cursor *at, double *time)
{
    return take_field(at, 0, "summary") ||
           (at->next[strspn(at->next, DIGITS)] == '.' && decimals_of(at->next) == TIME_DECIMALS &&
            take_number(at, "", time));
}

/* CPU3; or a socket, die, core or node such as S0-D0-C3, with its number of CPUs; or a thread,
 * which is any name, a dash and an id. */
static bool take_place(cursor *at)
{
    cursor after = *at;
    if (take_text(&after, "CPU") && take_integer(&after))
        return *at = after, true;
    after = *at;
    if ((*at->next == 'S' || *at->next == 'N') && isdigit((unsigned char)at->next[1]) &&
        take_field(&after, strspn(at->next, "SNDCLI-" DIGITS), "") && take_integer(&after))
        return *at = after, true;
    for (const char *dash = at->next; (dash = strchr(dash, '-')); dash++) {
        after.next = dash + 1;
        if (dash > at->next && take_integer(&after))
            return *at = after, true;
    }
    return false;
}

/* A count never has three decimals: those are thousands, which another program has grouped. */
static bool take_count(cursor *at, double *count)
{
    *count = NAN;
    return take_field(at, 0, "<not counted>") || take_field(at, 0, "<not supported>") ||
           (decimals_of(at->next) != 3 && take_number(at, "", count));
}

/* Whether the fields that follow an event's name are here. */
static bool is_tail(cursor at, double *percentage)
{
    double variance;
    if (!take_text(&at, at.separator))
        return false;
    take_number(&at, "%", &variance);
    return take_integer(&at) && take_number(&at, "", percentage) && *percentage < 101;
}

/* Moves to them, or else to the end. */
static bool find_tail(cursor *at, double *percentage)
{
    while (*at->next && !is_tail(*at, percentage))
        at->next++;
    return *at->next;
}

static bool parse_count(cursor at, lw_perf_line *line)
{
    bool is_idle = lw_starts_with(at.next, "<not counted>");
    if (!take_count(&at, &line->count) || isdigit((unsigned char)*at.next) ||
        !(at.next = strstr(at.next, at.separator)))
        return false;
    at.next += strlen(at.separator);
    line->event = at.next += strspn(at.next, " ");
    double percentage;
    if (!find_tail(&at, &percentage))
        return false;
    line->event_length = (size_t)(at.next - line->event);
    while (line->event_length && line->event[line->event_length - 1] == ' ')
        line->event_length--;
    /* An event that had all of its time and still no count had no time: the program slept. */
    if (is_idle && percentage == 100)
        line->count = 0;
    return line->event_length;
}

/* A further metric has its first fields empty. */
static bool resembles_count(const char *text, cursor at)
{
    double percentage;
    if (take_text(&(cursor){text, at.separator}, at.separator) || take_end_of_field(&at))
        return false;
    bool begins_so = isdigit((unsigned char)*at.next) || *at.next == '<';
    return (begins_so && strstr(text, at.separator)) || find_tail(&at, &percentage);
}

lw_perf_line lw_perf_line_parse(const char *text, const char *separator)
{
    lw_perf_line line = {.kind = LW_PERF_COUNT, .time = NAN, .place = ""};
    cursor at = {text + strspn(text, " "), separator};
    if (*at.next == '#' || strnlen(text, LONGEST_LINE + 1) > LONGEST_LINE)
        return (lw_perf_line){.kind = LW_PERF_OTHER};
    take_time(&at, &line.time);
    if (parse_count(at, &line))
        return line;
    const char *place = at.next;
    if (take_place(&at) && parse_count(at, &line)) {
        line.place = place;
        line.place_length = (size_t)(at.next - place);
        return line;
    }
    return (lw_perf_line){.kind = resembles_count(text, at) ? LW_PERF_DAMAGED : LW_PERF_OTHER};
}
