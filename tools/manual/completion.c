/* The tables that linewise.bash and linewise.zsh look words up in. */
#include "help.h"

#include <string.h>

static void write_bash_value(FILE *file, const char *command, const lw_option *option)
{
    static const char *const kinds[] = {
        [LW_VALUE_TEXT] = "TEXT", [LW_VALUE_FILE] = "FILE", [LW_VALUE_FOLDER] = "FOLDER"};
    fprintf(file, "    '%s --%s'", command, option->name);
    if (option->letter)
        fprintf(file, " | '%s -%c'", command, option->letter);
    fprintf(file, ") echo '%s' ;;\n", option->choices ? option->choices : kinds[option->kind]);
}

static void write_bash_options(FILE *file, const lw_help *help)
{
    const char *command = help->command ? help->command : "linewise";
    fprintf(file, "    %s) echo", command);
    LW_EACH (option, help->options)
        fprintf(file, " --%s%s", option->name, option->value ? "=" : "");
    fputs(" ;;\n", file);
    LW_EACH (option, help->options)
        if (option->value)
            write_bash_value(file, command, option);
}

void lw_write_bash_table(FILE *file, const lw_manual *manual)
{
    fputs("# Completion for linewise, made from its --help.\n\n"
          "_linewise_table() {\n    case $1 in\n    '') echo",
          file);
    LW_EACH (help, manual->commands)
        fprintf(file, " %s", help->command);
    fputs(" ;;\n", file);
    write_bash_options(file, &manual->program);
    LW_EACH (help, manual->commands)
        write_bash_options(file, help);
    fputs("    esac\n}\n\n", file);
}

/* Inside single quotes, and inside a specification for _arguments. */
static void write_zsh_text(FILE *file, const char *text)
{
    for (; *text; text++)
        fprintf(file, "%s%c", *text == '\'' ? "'\\'" : strchr("[]:\\", *text) ? "\\" : "", *text);
}

static void write_zsh_option(FILE *file, const lw_option *option)
{
    static const char *const actions[] = {
        [LW_VALUE_TEXT] = "", [LW_VALUE_FILE] = "_files", [LW_VALUE_FOLDER] = "_files -/"};
    const char *equals = option->value ? "=" : "";
    if (option->letter)
        fprintf(file, "        '*'{'-%c%s',--%s%s}'[", option->letter, option->value ? "+" : "",
                option->name, equals);
    else
        fprintf(file, "        '*--%s%s[", option->name, equals);
    write_zsh_text(file, option->doc);
    fputc(']', file);
    if (option->value) {
        fputc(':', file);
        write_zsh_text(file, option->value);
        fprintf(file, option->choices ? ":(%s)" : ":%s",
                option->choices ? option->choices : actions[option->kind]);
    }
    fputs("'\n", file);
}

static void write_zsh_options(FILE *file, const lw_help *help)
{
    fprintf(file, "    %s) reply=(\n", help->command ? help->command : "linewise");
    LW_EACH (option, help->options)
        write_zsh_option(file, option);
    fputs("    ) ;;\n", file);
}

void lw_write_zsh_table(FILE *file, const lw_manual *manual)
{
    fputs("#compdef linewise\n# Made from linewise's --help.\n\n"
          "_linewise_table() {\n    case $1 in\n    '') reply=(\n",
          file);
    LW_EACH (help, manual->commands) {
        fprintf(file, "        '%s:", help->command);
        write_zsh_text(file, help->summary);
        fputs("'\n", file);
    }
    fputs("    ) ;;\n", file);
    write_zsh_options(file, &manual->program);
    LW_EACH (help, manual->commands)
        write_zsh_options(file, help);
    fputs("    *) reply=() ;;\n    esac\n}\n\n", file);
}
