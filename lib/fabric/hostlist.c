#include "fabric/hostlist.h"

#include "base/scan.h"
#include "base/words.h"
#include "fabric/fabric.h"

enum { BRACKETS_MAX = 8 };

struct expansion {
    struct buf *words;
    struct buf name; /* so far */
    uint32_t count;
    uint32_t depth;
};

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

static bool expand(struct expansion *state, struct span rest);

/* The first number's digits set the width of all. */
static bool expand_range(struct expansion *state, struct span range, struct span rest)
{
    uint32_t first = 0;
    range = scan_trim(range);
    size_t size = range.size;
    if (!scan_number(&range, INT32_MAX, &first))
        return false;
    int width = (int)(size - range.size);
    uint32_t last = first;
    if ((scan_text(&range, "-") && !scan_number(&range, INT32_MAX, &last)) || range.size)
        return false;
    size_t before = state->name.size;
    for (uint32_t number = first; number <= last; number++) {
        buf_printf(&state->name, "%0*u", width, number);
        if (!expand(state, rest))
            return false;
        state->name.size = before;
    }
    return first <= last;
}

static bool expand(struct expansion *state, struct span rest)
{
    struct span plain = {rest.data, span_find(rest, '[')};
    if (span_find(plain, ']') < plain.size || state->depth > BRACKETS_MAX)
        return false;
    buf_add(&state->name, plain);
    if (plain.size == rest.size) {
        words_add(state->words, buf_span(&state->name));
        return ++state->count <= FABRIC_LID_MAX && state->words->size < 256 * FABRIC_LID_MAX;
    }
    struct span ranges;
    rest = span_skip(rest, plain.size + 1);
    bool valid = scan_until(&rest, "]", &ranges) && ranges.size;
    state->depth++;
    for (struct span range; valid && span_split(&ranges, ',', &range);)
        valid = expand_range(state, range, rest);
    state->depth--;
    return valid;
}

bool hostlist_expand(struct span list, struct buf *words, struct error *error)
{
    struct expansion state = {.words = words};
    bool valid = true;
    for (struct span item; valid && hostlist_split(&list, &item);) {
        state.name.size = 0;
        valid = !item.size || expand(&state, item);
        if (!valid && state.count > FABRIC_LID_MAX)
            error_input(error, "'%.*s' has too many names; at most 8,192 hosts can take part",
                        SPAN_BRIEF(item));
        else if (!valid)
            error_input(error, "'%.*s' is not a list of names, such as n[01-04,9]",
                        SPAN_BRIEF(item));
    }
    buf_free(&state.name);
    return valid;
}
