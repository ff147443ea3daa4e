/* Reads a guide file as editors save it, and hands on its lines without their comments. */
#include "guide/line.h"

#include "host/host.h"

enum {
    LARGEST_FILE = 4, /* MiB */
    MOST_DIRECTIVES = 10000,
    LONGEST_DIRECTIVE = 1 << 14,
    LONGEST_QUOTE = 200,
};

/* Turns comments into spaces, so that columns stay as they are. `*in_comment` says whether one
 * that ends with a star and a slash is open. */
static void blank_comments(char *line, bool *in_comment)
{
    bool in_character = false;
    for (char *next = line; *next; next++) {
        if (in_character) {
            in_character = *next != '\'';
            next += *next == '\\' && next[1];
        } else if (strncmp(next, *in_comment ? "*/" : "/*", 2) == 0) {
            *in_comment = !*in_comment;
            memset(next++, ' ', 2);
        } else if (*in_comment) {
            *next = ' ';
        } else if (*next == '#' || strncmp(next, "//", 2) == 0) {
            *next = '\0';
            return;
        } else {
            in_character = *next == '\'';
        }
    }
}

/* Ends the line at `*rest`, and moves on to the next, which is NULL after the last. */
static char *take_line(char **rest)
{
    char *line = *rest, *end = line + strcspn(line, "\r\n");
    *rest = *end ? end + 1 + (end[0] == '\r' && end[1] == '\n') : NULL;
    *end = '\0';
    return line;
}

static bool read_line(lw_guide *guide, const char *line, const char *path, unsigned number,
                      lw_error *error)
{
    guide->source.text = line;
    lw_source_extent words = lw_line_trim(guide, (lw_source_extent){0, strlen(line)});
    size_t length = words.end - words.start;
    if (!length)
        return true;
    if (length > LONGEST_DIRECTIVE)
        return LW_FAIL(error, "%s:%u: this directive is over %d bytes long; split it", path, number,
                       LONGEST_DIRECTIVE);
    if (++guide->directive_count > MOST_DIRECTIVES)
        return LW_FAIL(error, "%s:%u: a guide can have at most %d directives", path, number,
                       MOST_DIRECTIVES);
    guide->quote.alias = NULL;
    guide->quote.text = lw_arena_format(&guide->source.arena, "%s:%u: '%.*s%s'", path, number,
                                        (int)LW_MIN(length, LONGEST_QUOTE), line + words.start,
                                        length > LONGEST_QUOTE ? "..." : "");
    lw_error cause;
    guide->source.error = &cause;
    bool read =
        lw_guide_directive(guide) || LW_FAIL(error, "%s:%u: %s", path, number, cause.message);
    guide->source.error = NULL;
    return read;
}

static bool read_lines(lw_guide *guide, char *text, const char *path, lw_error *error)
{
    bool in_comment = false;
    unsigned comment_start = 0;
    for (unsigned number = 1; text; number++) {
        char *line = take_line(&text);
        comment_start = in_comment ? comment_start : number;
        blank_comments(line, &in_comment);
        if (!read_line(guide, line, path, number, error))
            return false;
    }
    return !in_comment || LW_FAIL(error, "%s:%u: this comment has no end", path, comment_start);
}

bool lw_guide_read(lw_guide *guide, const char *path, lw_error *error)
{
    char *text = lw_read_text(path, LARGEST_FILE, "a guide", error);
    bool read = text && read_lines(guide, text, path, error);
    free(text);
    return read;
}
