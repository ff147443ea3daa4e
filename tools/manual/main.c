/* write_manual LINEWISE SOURCES MAN-FOLDER BASH-FILE ZSH-FILE: writes the man pages and the
 * completions. Each is a part made from --help, and then a fixed part from the folder SOURCES. */
#include "help.h"

#include "host/host.h"

typedef struct document {
    lw_manual *manual;
    const lw_help *page;                                      /* for a man page */
    void (*write_table)(FILE *file, const lw_manual *manual); /* otherwise */
    FILE *fixed_part;
} document;

static void write_parts(FILE *file, const void *context)
{
    const document *from = context;
    if (from->page)
        lw_write_man_page(file, from->manual, from->page);
    else
        from->write_table(file, from->manual);
    for (int byte; from->fixed_part && (byte = fgetc(from->fixed_part)) != EOF;)
        fputc(byte, file);
}

static bool write_document(const char *path, document from, const char *fixed_part, lw_error *error)
{
    if (fixed_part && !(from.fixed_part = fopen(fixed_part, "re")))
        return LW_FAIL(error, "cannot read %s: %m", fixed_part);
    bool is_written = lw_write_whole(path, write_parts, &from, error);
    if (from.fixed_part)
        fclose(from.fixed_part);
    return is_written;
}

static bool write_all(lw_manual *manual, const char *sources, const char *man, const char *bash,
                      const char *zsh, lw_error *error)
{
    lw_arena *arena = &manual->arena;
    LW_EACH (help, manual->commands)
        if (!write_document(lw_arena_format(arena, "%s/linewise-%s.1", man, help->command),
                            (document){manual, .page = help}, NULL, error))
            return false;
    return write_document(lw_arena_format(arena, "%s/linewise.1", man),
                          (document){manual, .page = &manual->program},
                          lw_arena_format(arena, "%s/common.1", sources), error) &&
           write_document(bash, (document){manual, .write_table = lw_write_bash_table},
                          lw_arena_format(arena, "%s/linewise.bash", sources), error) &&
           write_document(zsh, (document){manual, .write_table = lw_write_zsh_table},
                          lw_arena_format(arena, "%s/linewise.zsh", sources), error);
}

int main(int argc, char **argv)
{
    lw_manual manual = {0};
    lw_error error = {"usage: write_manual LINEWISE SOURCES MAN-FOLDER BASH-FILE ZSH-FILE"};
    bool is_written = argc == 6 && lw_manual_read(&manual, argv[1], &error) &&
                      write_all(&manual, argv[2], argv[3], argv[4], argv[5], &error);
    if (!is_written)
        fprintf(stderr, "write_manual: %s\n", error.message);
    lw_manual_free(&manual);
    return !is_written;
}
