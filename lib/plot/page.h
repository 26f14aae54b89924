/* A page of HTML that needs no script and no other file. Each function appends to `out`, and an SVG
 * can be appended between any two. Texts stay text. */
#pragma once

#include "io/text_table.h"

void page_begin(struct buf *out, const char *title);
void page_end(struct buf *out);

enum page_style { PAGE_HEADING, PAGE_TEXT, PAGE_ANSWER, PAGE_WARNING };

void page_add(struct buf *out, enum page_style style, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* As text_table_finish() does, this frees the cells. */
void page_add_table(struct buf *out, struct text_table *table);
