#include "fabric/hostlist.h"

#include "base/scan.h"
#include "base/words.h"
#include "fabric/fabric.h"

enum { BRACKETS_MAX = 8 };

struct expansion {
    struct buf *words;
    struct buf name; /* the name that is being built */
    uint32_t count;
    uint32_t depth;
    size_t *total;
    const char *refusal; /* why a list that is well formed is not taken */
};

static bool refuse(struct expansion *state, const char *why)
{
    state->refusal = why;
    return false;
}

bool hostlist_split(struct span *rest, struct span *item)
{
    size_t size = 0;
    for (bool inside = false; size < rest->size && (inside || rest->data[size] != ','); size++)
        inside = rest->data[size] == '[' || (inside && rest->data[size] != ']');
    *item = scan_trim((struct span){rest->data, size});
    bool found = rest->size > 0;
    *rest = span_skip(*rest, size + 1);
    return found;
}

static bool add_name(struct expansion *state)
{
    *state->total += state->name.size + 1;
    if (state->name.size > FABRIC_NAME_MAX)
        return refuse(state, "has a name longer than the limit of 512 bytes");
    if (++state->count > FABRIC_LID_MAX)
        return refuse(state,
                      "has more names than the limit of 49,151; at most 8,192 hosts can take part");
    if (*state->total > HOSTLIST_TOTAL_SIZE_MAX)
        return refuse(state, "takes the file's names beyond the limit of 32 MiB");
    words_add(state->words, buf_span(&state->name));
    return true;
}

static bool expand(struct expansion *state, struct span rest);

/* The digits of the first number set the width to which all are padded. */
static bool expand_range(struct expansion *state, struct span range, struct span rest)
{
    range = scan_trim(range);
    struct span digits = range;
    uint32_t first = 0;
    if (!scan_number(&range, INT32_MAX, &first))
        return false;
    size_t width = digits.size - range.size;
    uint32_t last = first;
    if ((scan_text(&range, "-") && !scan_number(&range, INT32_MAX, &last)) || range.size ||
        first > last)
        return false;
    size_t before = state->name.size;
    for (uint32_t number = first; number <= last; number++) {
        buf_printf(&state->name, "%0*u", (int)width, number);
        if (!expand(state, rest))
            return false;
        state->name.size = before;
    }
    return true;
}

static bool expand(struct expansion *state, struct span rest)
{
    struct span plain = {rest.data, span_find(rest, '[')};
    if (span_find(plain, ']') < plain.size)
        return false;
    buf_add(&state->name, plain);
    if (plain.size == rest.size)
        return add_name(state);
    if (state->depth == BRACKETS_MAX)
        return refuse(state, "has more pairs of brackets than the limit of 8");
    struct span ranges;
    rest = span_skip(rest, plain.size + 1);
    bool valid = scan_until(&rest, "]", &ranges) && ranges.size;
    state->depth++;
    for (struct span range; valid && span_split(&ranges, ',', &range);)
        valid = expand_range(state, range, rest);
    state->depth--;
    return valid;
}

enum hostlist_result hostlist_expand(struct span list, struct buf *words, size_t *total,
                                     struct error *error)
{
    struct expansion state = {.words = words, .total = total};
    bool valid = true;
    for (struct span item; valid && hostlist_split(&list, &item);) {
        state.name.size = 0;
        valid = !item.size || expand(&state, item) ||
                error_input(error, "'%.*s' %s", SPAN_BRIEF(item),
                            state.refusal ?: "is not a list of names, such as n[01-04,9]");
    }
    buf_free(&state.name);
    if (valid)
        return HOSTLIST_DONE;
    return state.refusal ? HOSTLIST_REFUSED : HOSTLIST_MALFORMED;
}
