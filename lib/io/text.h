/* What editors, spreadsheets and terminals put around the data in a text. See falcon-files(7). */
#pragma once

#include "base/buf.h"

#define TEXT_MARK "\xef\xbb\xbf"

/* How many lines, such as a title, may come before the data. */
enum { TEXT_TITLES_MAX = 20 };

/* `line` without a CR at its end, or the byte order mark that joining files leaves at its start. */
static inline struct span text_bare_line(struct span line)
{
    if (line.size && line.data[0] == TEXT_MARK[0] && span_starts_with(line, TEXT_MARK))
        line = span_skip(line, sizeof TEXT_MARK - 1);
    line.size -= line.size && line.data[line.size - 1] == '\r';
    return line;
}

/* Whether `line` is a shell's prompt and a command, as in "ann@login:~$ cat hosts". */
bool text_is_prompt(struct span line);

/* Whether `line` starts with a date and a word, as in "2024-03-01 export". */
bool text_is_dated(struct span line);

/* Whether `line` starts as a title does: with a letter, or with a date and a word. */
bool text_starts_title(struct span line);

/* Whether `line` is three or more of one sign, as under a title, or several such runs. */
bool text_is_underline(struct span line);

/* Whether `line` may stand above JSON: a prompt, or words that cannot be a damaged part of it. */
bool text_is_above_json(struct span line);

/* Overwrites such lines with blanks, if JSON follows them. Line numbers stay as they were. */
void text_blank_above_json(struct buf *text);

/* `cell` without blanks at its ends, or double quotes around it. */
struct span text_unquote(struct span cell);

/* Whether the first `mark` in `number` could be for thousands, as in 1,500 but not 0,500. */
bool text_may_group_digits(struct span number, char mark);
