/* Takes words and numbers off the front of a line of text. Each function skips blanks, and then
 * either takes what it names from `rest` and returns true, or takes nothing more. */
#pragma once

#include "base/buf.h"

void scan_blanks(struct span *rest);
bool scan_text(struct span *rest, const char *text);

/* Takes a decimal number of at most `max`. */
bool scan_number(struct span *rest, uint32_t max, uint32_t *value);

/* Takes up to 16 hexadecimal digits, with or without 0x. */
bool scan_hex(struct span *rest, uint64_t *value);

/* Takes the text before the next blank. */
bool scan_word(struct span *rest, struct span *word);

/* Takes the text before `end`, and `end` itself. */
bool scan_until(struct span *rest, const char *end, struct span *piece);

/* These take the text between two double quotes: the next two, or the next and the last. */
bool scan_quoted(struct span *rest, struct span *text);
bool scan_quoted_to_last(struct span *rest, struct span *text);

/* Returns `text` without white space at either end. */
struct span scan_trim(struct span text);
