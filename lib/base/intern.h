/* String interning: gives each distinct text a number, from 0, in the order of first appearance. It
 * suits millions of short texts. Start from {0}. */
#pragma once

#include "base/buf.h"

#define INTERN_ABSENT UINT32_MAX

struct intern {
    uint32_t count;

    struct buf texts;
    size_t *ends; /* where each text ends in `texts` */
    struct intern_slot *slots;
    size_t capacity;
};

void intern_free(struct intern *intern);

/* These return the number of `text`. The first adds a copy of a new text, whose number is the old
 * `count`. The second returns INTERN_ABSENT for it. */
uint32_t intern_add(struct intern *intern, struct span text);
uint32_t intern_find(const struct intern *intern, struct span text);

/* Returns a text, which a NUL follows. It is valid until the next text is added. */
struct span intern_text(const struct intern *intern, uint32_t number);
