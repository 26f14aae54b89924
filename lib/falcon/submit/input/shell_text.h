/* Prepares a shell script for the search for injection in injection.h. Comments, quotes and
 * backslashes are removed, and each remaining byte records how it was quoted. A NUL marks each
 * place where a value replaces {}. This is not a full parser, so it sets `doubtful` where it may be
 * wrong. */
#pragma once

#include "base/buf.h"

struct shell_byte {
    char quote;      /* the open quote, or 0; an escaped byte counts as single-quoted */
    bool arithmetic; /* it is within (( )) */
    bool leads;      /* a command's name or an assignment may start here */
};

struct shell_text {
    char *bytes; /* with blanks before the first and after the last, so that neighbours exist */
    struct shell_byte *about;
    size_t size;
    bool doubtful;        /* what looks quoted may yet be run as part of the script */
    bool expands_command; /* some command's name comes from an expansion */
};

/* The bytes from `start` up to `end`. */
struct shell_range {
    size_t start;
    size_t end;
};

struct shell_text shell_text_read(struct span script);
void shell_text_free(struct shell_text *text);

struct span shell_text_span(const struct shell_text *text, struct shell_range range);

/* Returns whether the text goes on with `prefix` at `at`. */
bool shell_text_has(const struct shell_text *text, size_t at, const char *prefix);

/* Returns whether the byte at `at` is one of `set`. A value never is. */
bool shell_text_among(const struct shell_text *text, size_t at, const char *set);

/* These return whether `word` is one of `list`, which has a space after each. */
bool shell_text_is_listed(struct span word, const char *list);
bool shell_text_word_is(const struct shell_text *text, struct shell_range word, const char *list);

/* Returns whether some run of letters, digits and underscores is one of `list`. */
bool shell_text_mentions(const struct shell_text *text, const char *list);

/* Returns whether the word at `at` may name a command or assign to a variable. In a doubtful text,
 * any quoted word may. */
bool shell_text_leads(const struct shell_text *text, size_t at);

/* Returns the end of the run of letters, digits and underscores at `at`, which may be empty. */
size_t shell_text_name_end(const struct shell_text *text, size_t at);

/* Returns where the bracket or backquote at `at` is closed, or the text's size if it never is. */
size_t shell_text_closer(const struct shell_text *text, size_t at);

/* Returns the end of the word at `at`. A word holds whole substitutions and array assignments. */
size_t shell_text_word_end(const struct shell_text *text, size_t at);

/* Moves `word` on to the next word, or to the next byte of an operator. False at the end. */
bool shell_text_next_word(const struct shell_text *text, struct shell_range *word);

/* Moves `word` on to its command's next argument, past any redirections. False after the last. */
bool shell_text_next_argument(const struct shell_text *text, struct shell_range *word);
