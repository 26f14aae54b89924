/* Numbers texts from 0, in the order that they first come. Suits millions of short ones. Start from
 * {0}. */
#pragma once

#include "base/buf.h"

#define INTERN_ABSENT UINT32_MAX

struct intern {
    uint32_t count;

    struct buf texts;
    size_t *ends; /* of each in `texts` */
    struct intern_slot *slots;
    size_t capacity;
};

void intern_free(struct intern *intern);

/* The number of `text`. One that is new is copied, and gets the old `count`. */
uint32_t intern_add(struct intern *intern, struct span text);
uint32_t intern_find(const struct intern *intern, struct span text);

/* A NUL follows it. Valid until the next text is added. */
struct span intern_text(const struct intern *intern, uint32_t number);
