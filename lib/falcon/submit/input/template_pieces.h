/* What template.c makes of a command, and template_fill.c makes tasks from. Only those two include
 * this. */
#pragma once

#include "falcon/submit/input/injection.h"
#include "falcon/submit/input/quoting.h"
#include "falcon/submit/input/replacement.h"
#include "falcon/submit/input/template.h"

struct template_piece {
    enum { TEMPLATE_TEXT, TEMPLATE_END_OF_WORD, TEMPLATE_STRING } kind;
    struct span text;
    struct replacement string;
    struct quoting_place place; /* in a script */
    bool in_descriptor; /* bare digits here would be part of a descriptor, as in {#}0>file */
    size_t repeated;    /* if a word that is repeated starts here, the number of its pieces */
};

struct template
{
    struct template_piece *pieces;
    size_t piece_count;
    bool shell;
    bool quote_values;
    struct injection evaluation;
    struct template_demands demands;
    uint64_t uses;       /* the replacement strings that may stand for any one value */
    uint64_t bytes_each; /* what a value adds, apart from its own bytes */
};

static inline bool template_piece_is_value(const struct template_piece *piece)
{
    return piece->kind == TEMPLATE_STRING && piece->string.kind == REPLACEMENT_VALUE;
}

static inline bool template_piece_is_all_values(const struct template_piece *piece)
{
    return template_piece_is_value(piece) && !piece->string.position;
}
