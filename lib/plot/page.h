/* Writes a self-contained HTML report, without scripts. Each function appends to `out` and escapes
 * its text. An SVG can be appended between any two calls. */
#pragma once

#include "io/text_table.h"

void page_begin(struct buf *out, const char *title);
void page_end(struct buf *out);

enum page_style { PAGE_HEADING, PAGE_TEXT, PAGE_ANSWER, PAGE_WARNING };

void page_add(struct buf *out, enum page_style style, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* A row puts what is added to it side by side, as far as the window has room. A box keeps it
 * together. They may be nested, and page_close() ends the last that was opened. */
enum page_group { PAGE_ROW, PAGE_BOX };

void page_open(struct buf *out, enum page_group group);
void page_close(struct buf *out);

/* Appends a key figure in large type, for a row of them. An alert stands out from the others. */
struct page_fact {
    const char *label;
    const char *value;
    const char *detail;
    bool is_alert;
};

void page_add_fact(struct buf *out, struct page_fact fact);

/* Appends the table, and frees its cells as text_table_finish() does. */
void page_add_table(struct buf *out, struct text_table *table);
