/* Command lines as lists of words, from text and from response files. */
#ifndef LINEWISE_LOAD_WORDS_H
#define LINEWISE_LOAD_WORDS_H

#include "support/arena.h"
#include "support/error.h"
#include "support/vector.h"

typedef LW_VECTOR(const char *) lw_words;

/* Appends the words of a command line, as a shell would split it. Nothing is expanded. */
void lw_split_words(const char *text, lw_arena *arena, lw_words *words);

/* Whether the text ends inside quotes. lw_split_words() closes them there. */
bool lw_has_open_quote(const char *text);

/* Appends `word`, or for `@FILE` the words in that response file, as compilers read it. Relative
 * names start at `directory`, which may be NULL. On failure nothing is appended. */
bool lw_expand_word(const char *word, const char *directory, lw_arena *arena, lw_words *words,
                    lw_error *error);

/* Whether `word` matches one of the patterns of fnmatch() in a list with spaces between. */
bool lw_word_matches(const char *word, const char *patterns);

/* Whether the word after this option of a compiler is its value. */
bool lw_option_takes_value(const char *option);

#endif
