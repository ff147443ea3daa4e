/* The frame of a page, and the one place where what goes into it is escaped. */
#include "html/html.h"

#include "support/shortage.h"

#include <stdio_ext.h>

static const uint8_t script[] = {
#include "script.inc"
};
static const uint8_t script_hash[] = {
#include "script_hash.inc"
};
static const uint8_t style[] = {
#include "style.inc"
};
static const uint8_t style_hash[] = {
#include "style_hash.inc"
};

typedef struct lw_part_syntax {
    const char *start, *end;
    const char *less_than, *ampersand;
} part_syntax;

static const part_syntax words = {"<pre id=\"%s\">\n", "</pre>\n", "&lt;", "&amp;"};

/* JSON has these two characters only inside strings. */
static const part_syntax json = {"<script type=\"application/json\" id=\"%s-json\">", "</script>\n",
                                 "\\u003c", "&"};

static ssize_t write_escaped(void *cookie, const char *bytes, size_t size)
{
    const lw_html *html = cookie;
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] == '<' || bytes[i] == '&')
            fputs_unlocked(bytes[i] == '<' ? html->part->less_than : html->part->ampersand,
                           html->output);
        else
            putc_unlocked(bytes[i], html->output);
    }
    return (ssize_t)size;
}

lw_html *lw_html_new(FILE *output, const char *command)
{
    lw_html *html = LW_NEW(lw_html, 1);
    *html = (lw_html){.output = output, .command = command};
    html->stream =
        lw_allocated(fopencookie(html, "w", (cookie_io_functions_t){.write = write_escaped}));
    __fsetlocking(html->stream, FSETLOCKING_BYCALLER);
    return html;
}

static void write_head(const lw_html *html)
{
    FILE *file = html->output;
    fputs("<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
          "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'; "
          "script-src 'sha256-",
          file);
    lw_write_base64_digits(file, script_hash, sizeof script_hash);
    fputs("'; style-src 'sha256-", file);
    lw_write_base64_digits(file, style_hash, sizeof style_hash);
    fprintf(file,
            "'\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<title>%s</title>\n<style>%.*s</style>\n<body>\n",
            html->command, (int)sizeof style, (const char *)style);
}

static void begin_part(lw_html *html, const part_syntax *syntax, const char *name)
{
    fflush(html->stream);
    if (html->part)
        fputs(html->part->end, html->output);
    else
        write_head(html);
    html->part = syntax;
    fprintf(html->output, syntax->start, name);
}

void lw_html_begin_words(lw_html *html, const char *name)
{
    begin_part(html, &words, name);
}

void lw_html_begin_json(lw_html *html, const char *name)
{
    begin_part(html, &json, name);
}

void lw_html_add_maps(lw_html *html, lw_line_maps maps)
{
    lw_html_begin_json(html, "maps");
    lw_line_maps_write_json(maps, html->stream);
}

void lw_html_finish(lw_html *html, const lw_source_policy *policy)
{
    lw_html_begin_json(html, "sources");
    lw_sources_write_json(&html->sources, policy, html->stream);
    fflush(html->stream);
    fprintf(html->output,
            "%s<noscript><p>The rest of this page needs JavaScript.</p></noscript>\n"
            "<script>%.*s</script>\n</html>\n",
            json.end, (int)sizeof script, (const char *)script);
}

void lw_html_free(lw_html *html)
{
    fclose(html->stream);
    lw_sources_free(&html->sources);
    free(html);
}
