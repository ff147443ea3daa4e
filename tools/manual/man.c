/* A man page: linewise(1), or linewise-COMMAND(1). */
#include "help.h"

#include "support/memory.h"

/* groff would turn these characters into typographer's ones, which no shell takes. */
static void write_text(FILE *file, const char *text)
{
    static const char *const escapes[] = {['-'] = "\\-",   ['\\'] = "\\e",  ['\''] = "\\(aq",
                                          ['`'] = "\\(ga", ['^'] = "\\(ha", ['~'] = "\\(ti"};
    for (const unsigned char *next = (const unsigned char *)text; *next; next++) {
        if (*next < LW_COUNT(escapes) && escapes[*next])
            fputs(escapes[*next], file);
        else
            fputc(*next, file);
    }
}

static void write_line(FILE *file, const char *before, const char *text)
{
    fprintf(file, "%s%s", before, *text == '.' ? "\\&" : "");
    write_text(file, text);
    fputc('\n', file);
}

static void write_title(FILE *file, const lw_help *help)
{
    const char *dash = help->command ? "-" : "", *command = help->command ? help->command : "";
    fprintf(file, ".TH linewise%s%s 1 \"\" \"Linewise " LW_VERSION "\" \"Linewise manual\"\n", dash,
            command);
    fprintf(file, ".nh\n.ad l\n.SH NAME\nlinewise%s%s", dash, command);
    write_line(file, " \\- ", help->summary ? help->summary : "Tell which memory code touches");
    fputs(".SH SYNOPSIS\n", file);
    LW_EACH (usage, help->usages) {
        fprintf(file, ".SY \"linewise%s%s\"\n", help->command ? " " : "", command);
        write_line(file, "", *usage);
    }
    fputs(".YS\n", file);
}

static void write_option(FILE *file, const lw_help *help, const lw_option *option)
{
    if (option->heading && help->command)
        write_line(file, ".SS ", option->heading);
    fputs(".TP\n", file);
    if (option->letter)
        fprintf(file, "\\fB\\-%c\\fR, ", option->letter);
    fputs("\\fB\\-\\-", file);
    write_text(file, option->name);
    if (option->value) {
        fputs("\\fR=\\fI", file);
        write_text(file, option->value);
    }
    write_line(file, "\\fR\n", option->doc);
}

static void write_commands(FILE *file, const lw_manual *manual)
{
    fputs(".SH COMMANDS\n", file);
    LW_EACH (help, manual->commands) {
        fprintf(file, ".TP\n.BR linewise\\-%s (1)\n", help->command);
        write_line(file, "", help->summary);
    }
}

void lw_write_man_page(FILE *file, const lw_manual *manual, const lw_help *help)
{
    write_title(file, help);
    fputs(".SH DESCRIPTION\n", file);
    LW_EACH (paragraph, help->description)
        write_line(file, paragraph == help->description.items ? "" : ".PP\n", *paragraph);
    if (!help->command)
        write_commands(file, manual);
    fputs(".SH OPTIONS\n", file);
    LW_EACH (option, help->options)
        write_option(file, help, option);
    fputs(".SH EXAMPLES\n.EX\n", file);
    LW_EACH (example, help->examples)
        write_line(file, "", *example);
    fputs(".EE\n", file);
    if (help->command)
        fputs(".SH SEE ALSO\n.BR linewise (1)\n", file);
}
