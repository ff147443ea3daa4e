/* Chooses the flags to take from a command in compile_commands.json.
 *
 * The file may come with a project that the user only wants to read. So its command is never run,
 * and a flag is taken only if a list here knows that it says how code is compiled: none loads a
 * plugin, names a program, reads more flags or writes a file. Values are checked too, since Clang
 * looks for a file of flags under the target's name, and takes a word with @ for one. */
#include "load/compile.h"

#define PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_+-=.,:"
#define TARGETS "x86_64* amd64* i?86* aarch64* arm* thumb* riscv* powerpc* s390x* mips* loongarch*"

/* Options whose value is any text, and how each is passed on. One comes before those that it starts
 * with. Clang's driver would load a precompiled header that lies beside the file of -include. */
static const struct text_option {
    const char *spelling, *passed;
} text_options[] = {
    {"-D", "-D"},
    {"--define-macro", "-D"},
    {"-U", "-U"},
    {"--undefine-macro", "-U"},
    {"-I", "-I"},
    {"--include-directory", "-I"},
    {"-isystem-after", NULL},
    {"-isystem", "-isystem"},
    {"-iquote", "-iquote"},
    {"-idirafter", "-idirafter"},
    {"-isysroot", "-isysroot"},
    {"--sysroot", "--sysroot"},
    {"-include-pch", NULL},
    {"-include", "-Xclang -include -Xclang"},
    {"--include", "-Xclang -include -Xclang"},
    {"-imacros", "-imacros"},
    {"--imacros", "-imacros"},
};

/* Other options that are taken with the next word, and how each starts when the two are one. */
static const char *const joined[][2] = {{"-x", "-x"}, {"-target", "--target="}, {"--std", "-std="}};

/* Flags of PLAIN characters. One with -fno- counts as the one that it turns off. */
static const char taken[] =
    "-O -O[0-9gsz] -Ofast -m?* -std=* --std=* -stdlib=* -ansi -pthread -undef -xc -xc++ -nostdinc "
    "-nostdinc++ -nostdlibinc -f[pP][iI][cCeE] -fplt -fcommon -fbuiltin* "
    "-ffreestanding -fhosted -fomit-frame-pointer -fstack-protector* -fstack-clash-protection "
    "-fcf-protection* -fstrict-aliasing -fstrict-overflow -fstrict-enums -fstrict-flex-arrays=? "
    "-fwrapv -ftrapv -fdelete-null-pointer-checks -fsigned-char -funsigned-char -fshort-enums "
    "-fshort-wchar -fpack-struct* -fexceptions -frtti -fthreadsafe-statics -fsized-deallocation "
    "-faligned-new -fchar8_t -fcoroutines -fms-extensions -fgnu89-inline -fvisibility* "
    "-fsemantic-interposition -ftls-model=* -finline -finline-functions -funroll-loops -fvectorize "
    "-fslp-vectorize -ftree-vectorize -ftree-slp-vectorize -fjump-tables -foptimize-sibling-calls "
    "-ffunction-sections -fdata-sections -falign-functions* -falign-loops* -ffast-math "
    "-ffinite-math-only -fmath-errno -ftrapping-math -frounding-math -ffp-contract=* -ffp-model=* "
    "-funwind-tables -fasynchronous-unwind-tables -ftrivial-auto-var-init=* -fopenmp -fopenmp-simd "
    "-fzero-call-used-regs=* -fpatchable-function-entry=* -ftemplate-depth=* -fconstexpr-depth=*";

/* What starts with -m but is no machine option, and the machine options that only GCC knows. */
static const char dropped[] =
    "-mllvm* -mmlir* -module* -main-file-name* -migrate -mpreferred-stack-boundary=* "
    "-mindirect-branch=* -mindirect-branch-register -mrecord-mcount -maccumulate-outgoing-args";

typedef struct chooser {
    lw_arena *arena;
    lw_words *flags;
    const char *target; /* NULL for the host */
} chooser;

static bool is_plain(const char *word)
{
    return !word[strspn(word, PLAIN)];
}

/* The value that is joined to the option or follows it, or NULL if `word` is another option. */
static const char *value_of(const char *option, const char *word, const char *next)
{
    size_t length = strlen(option);
    if (strncmp(word, option, length) != 0)
        return NULL;
    if (!word[length])
        return next ? next : "";
    if (option[1] != '-')
        return word + length;
    return word[length] == '=' ? word + length + 1 : NULL;
}

static bool take_text_option(chooser *self, const char *word, const char *next)
{
    for (const struct text_option *option = text_options;
         option < text_options + LW_COUNT(text_options); option++) {
        const char *value = value_of(option->spelling, word, next);
        if (value && option->passed && *value && *value != '@') {
            lw_split_words(option->passed, self->arena, self->flags);
            LW_PUSH(*self->flags, value);
        }
        if (value)
            return true;
    }
    return false;
}

/* `next` is its value, or NULL. */
static void take_flag(chooser *self, const char *word, const char *next)
{
    if (take_text_option(self, word, next))
        return;
    for (size_t i = 0; next && i < LW_COUNT(joined); i++)
        if (strcmp(word, joined[i][0]) == 0)
            word = lw_arena_format(self->arena, "%s%s", joined[i][1], next);
    const char *target = value_of("--target", word, NULL);
    self->target = target ? target : self->target;
    const char *positive =
        strncmp(word, "-fno-", 5) == 0 ? lw_arena_format(self->arena, "-f%s", word + 5) : word;
    if (is_plain(word) && lw_word_matches(positive, taken) && !lw_word_matches(word, dropped) &&
        !lw_option_takes_value(word))
        LW_PUSH(*self->flags, word);
}

static void take_flags(chooser *self, const lw_words *words)
{
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        bool has_value = lw_option_takes_value(word) && i + 1 < words->count;
        take_flag(self, word, has_value ? words->items[++i] : NULL);
    }
}

/* What is passed through to the preprocessor, as Debian's -Wp,-D_FORTIFY_SOURCE=2 and CMake's
 * precompiled headers are, comes after the rest. */
static void take_passed_on(chooser *self, const lw_words *words)
{
    lw_words passed = {0};
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        char *list = strncmp(word, "-Wp,", 4) == 0 ? lw_arena_string(self->arena, word + 4) : NULL;
        while (list)
            LW_PUSH(passed, strsep(&list, ","));
        if (lw_word_matches(word, "-Xclang -Xpreprocessor") && i + 1 < words->count)
            LW_PUSH(passed, words->items[++i]);
    }
    for (size_t i = 0; i < passed.count; i++)
        take_text_option(self, passed.items[i], i + 1 < passed.count ? passed.items[i + 1] : NULL);
    free((void *)passed.items);
}

/* A compiler's name tells the language and the target, as in aarch64-linux-gnu-g++-12. Launchers
 * such as ccache may come before it. */
static void read_compiler_name(chooser *self, const lw_words *words)
{
    for (size_t i = 0; i < words->count && words->items[i][0] != '-'; i++) {
        char *name = lw_arena_string(self->arena, basename(words->items[i]));
        char *version = strrchr(name, '-');
        if (version && !version[strspn(version, "-0123456789.")])
            *version = '\0';
        if (!lw_word_matches(name, "*cc *clang *++") || lw_word_matches(name, "*.cc *.c++"))
            continue;
        if (strstr(name, "++"))
            LW_PUSH(*self->flags, "--driver-mode=g++");
        if (lw_word_matches(name, "*-*-*")) {
            *strrchr(name, '-') = '\0';
            self->target = name;
        }
    }
}

/* Without its target a source would be compiled for the host, which is other code. */
bool lw_allowed_flags(const lw_words *command, lw_arena *arena, lw_words *flags, lw_error *error)
{
    chooser self = {arena, flags, NULL};
    read_compiler_name(&self, command);
    take_flags(&self, command);
    take_passed_on(&self, command);
    lw_split_words("-w -fintegrated-as -fno-crash-diagnostics", arena, flags);
    if (!self.target)
        return true;
    LW_PUSH(*flags, lw_arena_format(arena, "--target=%s", self.target));
    return (is_plain(self.target) && lw_word_matches(self.target, TARGETS)) ||
           LW_FAIL(error, "'%s' is not a target that Linewise knows", self.target);
}
