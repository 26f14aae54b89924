#include "falcon/submit/input/replacement.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "base/suggest.h"
#include "base/words.h"
#include "io/csv.h"

#define DIGITS "0123456789"
#define FOR_PLAIN_TEXT "use --no-replace if it is plain text"

enum { POSITION_DIGITS_MAX = 4 };

static struct span whole(struct span value)
{
    return value;
}

static struct span base_name(struct span value)
{
    size_t slash = span_find_last(value, '/');
    return slash < value.size ? span_skip(value, slash + 1) : value;
}

static struct span without_extension(struct span value)
{
    struct span base = base_name(value);
    return (struct span){value.data, value.size - (base.size - span_find_last(base, '.'))};
}

static struct span bare_base_name(struct span value)
{
    return without_extension(base_name(value));
}

static struct span without_final_slashes(struct span value)
{
    while (value.size > 1 && value.data[value.size - 1] == '/')
        value.size--;
    return value;
}

static struct span directory_name(struct span value)
{
    value = without_final_slashes(value);
    value.size -= base_name(value).size;
    return value.size ? without_final_slashes(value) : span_of(".");
}

static const struct form {
    const char *ending;
    replacement_modifier *modify;
} forms[] = {{"}", whole},
             {"/.}", bare_base_name},
             {"//}", directory_name},
             {".}", without_extension},
             {"/}", base_name}};

static bool is_opening(const char *word, const char *at)
{
    return *at == '{' && (at == word || at[-1] != '$');
}

/* Completes `found` if the form follows the first `size` bytes after the brace. */
static bool take_form(const char *at, size_t size, const struct form *form, int position,
                      struct replacement *found)
{
    if (strncmp(at + 1 + size, form->ending, strlen(form->ending)) != 0)
        return false;
    *found = (struct replacement){.text = {at, 1 + size + strlen(form->ending)},
                                  .position = position,
                                  .modify = form->modify};
    return true;
}

/* Returns the position of the column that `text` names, or 0. Unless `is_exact`, the name is taken
 * as a table's reader takes it, but must then suit only one column. */
static int find_name(struct span text, const struct cells *names, bool is_exact)
{
    int position = 0;
    for (size_t i = 0; text.size && i < names->count; i++) {
        if (span_equal(cells_get(names, i), text))
            return (int)i + 1;
        if (!is_exact && csv_is_called(cells_get(names, i), text))
            position = position ? -1 : (int)i + 1;
    }
    return MAX(position, 0);
}

/* A name that ends like a modifier is tried as it is first. */
static bool parse_name(const char *at, const struct cells *names, struct replacement *found)
{
    size_t size = strcspn(at + 1, "{}");
    for (int is_exact = 1; at[1 + size] == '}' && is_exact >= 0; is_exact--) {
        for (const struct form *form = forms; form < forms + ARRAY_LENGTH(forms); form++) {
            struct span name = {at + 1, size - MIN(size, strlen(form->ending) - 1)};
            int position = find_name(name, names, is_exact);
            if (position && take_form(at, name.size, form, position, found)) {
                found->is_named = true;
                return true;
            }
        }
    }
    return false;
}

static bool parse_position(const char *at, struct replacement *found)
{
    const char *digits = at + 1 + (at[1] == '-');
    size_t count = strspn(digits, DIGITS);
    if (count ? *digits == '0' || count > POSITION_DIGITS_MAX : at[1] == '-')
        return false;
    int position = count ? (int)strtol(at + 1, NULL, 10) : 0;
    for (size_t form = 0; form < ARRAY_LENGTH(forms); form++)
        if (take_form(at, (size_t)(digits - at) - 1 + count, &forms[form], position, found))
            return true;
    return false;
}

bool replacement_parse(const char *word, const char *at, const struct cells *names,
                       struct replacement *found)
{
    if (!is_opening(word, at))
        return false;
    if (names && parse_name(at, names, found))
        return true;
    if ((at[1] != '#' && at[1] != '%') || at[2] != '}')
        return parse_position(at, found);
    *found = (struct replacement){.kind = at[1] == '#' ? REPLACEMENT_SEQ : REPLACEMENT_SLOT,
                                  .text = {at, 3}};
    return true;
}

/* `text` is what stands between two braces. */
static struct span without_modifier(struct span text)
{
    for (size_t form = 1; form < ARRAY_LENGTH(forms); form++) {
        size_t size = strlen(forms[form].ending) - 1;
        if (text.size >= size &&
            memcmp(text.data + text.size - size, forms[form].ending, size) == 0)
            return (struct span){text.data, text.size - size};
    }
    return text;
}

/* A closing brace follows `text`, and ends the search. */
static bool has_only(struct span text, const char *bytes)
{
    return text.size && strspn(text.data, bytes) >= text.size;
}

/* GNU parallel also takes an expression that is spread over several words. */
static bool is_perl(char *const *words, size_t count, const char *at)
{
    bool is_closed = at[1] == '=' && strstr(at + 2, "=}");
    for (size_t i = 1; at[1] == '=' && i < count; i++)
        is_closed |= strstr(words[i], "=}") != NULL;
    return is_closed;
}

/* Returns what is wrong with a position as GNU parallel would take it, or NULL if it is none. */
static const char *fault_of_position(struct span text)
{
    struct span number = span_skip(without_modifier(text), *text.data == '-');
    size_t digits = strspn(number.data, DIGITS);
    if (!digits || digits > POSITION_DIGITS_MAX)
        return NULL;
    if (digits < number.size)
        return has_only(span_skip(number, digits), " ") ? "a position has no space after it" : NULL;
    return has_only(number, "0") ? "positions count from {1}, and {} is every value"
                                 : "a position has no leading zero";
}

/* Other braces are left to the command: those of JSON, of {a..z}, and most of awk's. */
static bool looks_like_name(struct span text, const struct cells *names)
{
    bool has_spaces = false;
    for (size_t i = 0; i < names->count; i++)
        if (text.size && csv_is_called(text, cells_get(names, i)))
            return true;
    for (size_t i = 0; i < names->count; i++)
        has_spaces |= span_find(cells_get(names, i), ' ') < cells_get(names, i).size;
    for (size_t i = 0; i < text.size; i++) {
        unsigned char byte = (unsigned char)text.data[i];
        bool may_start = isalpha(byte) || byte == '_' || byte >= 0x80;
        if (!may_start && !(i > 0 && strchr(has_spaces ? DIGITS ".- " : DIGITS ".-", byte)))
            return false;
    }
    return text.size && span_search(text, "..") == text.size;
}

static bool refuse_name(struct span name, const struct cells *names, struct error *error)
{
    AUTO(buf_free) struct buf words = {0};
    AUTO(buf_free) struct buf nearest = {0};
    struct suggest suggest = {.wanted = name};
    for (size_t i = 0; i < names->count; i++)
        words_add(&words, cells_get(names, i));
    for (struct span rest = buf_span(&words), known; words_next(&rest, &known);)
        if (known.size)
            suggest_consider(&suggest, known.data);
    suggest_write(&nearest, &suggest);
    if (suggest.names[0] && !suggest.names[1])
        return error_input(error,
                           "no column is called '%.*s', and the first row has only %.300s; the "
                           "header must come first, and needs --csv or --colsep unless it has tabs",
                           SPAN_BRIEF(name), buf_text(&nearest));
    return error_input(error,
                       "no column is called '%.*s'%s%.300s; if the braces are plain text, as for "
                       "awk, put a space after the first",
                       SPAN_BRIEF(name), nearest.size ? "; the nearest in the first row are " : "",
                       buf_text(&nearest));
}

bool replacement_check_text(char *const *words, size_t count, const char *at,
                            const struct cells *names, struct error *error)
{
    if (!is_opening(words[0], at))
        return true;
    if (is_perl(words, count, at))
        return error_input(error, "{= =} is GNU parallel's Perl code, and is not supported; use "
                                  "--shell 'v={}; ...' to compute from \"$v\", or " FOR_PLAIN_TEXT);
    struct span text = {at + 1, strcspn(at + 1, "{}")};
    if (text.data[text.size] != '}')
        return true;
    if (fault_of_position(text))
        return error_input(error, "{%.*s} is not supported: %s; " FOR_PLAIN_TEXT, SPAN_BRIEF(text),
                           fault_of_position(text));
    return !names || !looks_like_name(without_modifier(text), names) ||
           refuse_name(without_modifier(text), names, error);
}
