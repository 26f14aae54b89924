/* Taking a line of text apart. Each function that takes `rest` first skips blanks, and then either
 * takes what it names off the front, or returns false and takes nothing more. */
#pragma once

#include "base/buf.h"

void scan_blanks(struct span *rest);
bool scan_text(struct span *rest, const char *text);

/* Decimal, and at most `max`. */
bool scan_number(struct span *rest, uint32_t max, uint32_t *value);

/* Up to 16 hexadecimal digits, with or without 0x. */
bool scan_hex(struct span *rest, uint64_t *value);

/* What comes before the next blank. */
bool scan_word(struct span *rest, struct span *word);

/* What comes before `end`, which is taken too. */
bool scan_until(struct span *rest, const char *end, struct span *piece);

/* The text between two double quotes: the next two, or the next and the last. */
bool scan_quoted(struct span *rest, struct span *text);
bool scan_quoted_to_last(struct span *rest, struct span *text);

/* `text` without blanks, or a carriage return, at either end. */
struct span scan_trim(struct span text);
