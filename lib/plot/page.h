/* Writes a self-contained HTML report, without scripts. Each function appends to `out` and escapes
 * its text. An SVG can be appended between any two calls. */
#pragma once

#include "io/text_table.h"

void page_begin(struct buf *out, const char *title);
void page_end(struct buf *out);

enum page_style { PAGE_HEADING, PAGE_TEXT, PAGE_ANSWER, PAGE_WARNING };

void page_add(struct buf *out, enum page_style style, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Appends the table, and frees its cells as text_table_finish() does. */
void page_add_table(struct buf *out, struct text_table *table);
