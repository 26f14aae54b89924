#include "base/scan.h"

#include <ctype.h>
#include <string.h>

void scan_blanks(struct span *rest)
{
    while (rest->size && isspace((unsigned char)rest->data[0]))
        *rest = span_skip(*rest, 1);
}

bool scan_text(struct span *rest, const char *text)
{
    scan_blanks(rest);
    if (!span_starts_with(*rest, text))
        return false;
    *rest = span_skip(*rest, strlen(text));
    return true;
}

bool scan_number(struct span *rest, uint32_t max, uint32_t *value)
{
    scan_blanks(rest);
    uint64_t number = 0;
    size_t size = 0;
    for (; size < rest->size && isdigit((unsigned char)rest->data[size]) && number <= max; size++)
        number = number * 10 + (uint64_t)(rest->data[size] - '0');
    if (!size || number > max)
        return false;
    *value = (uint32_t)number;
    *rest = span_skip(*rest, size);
    return true;
}

bool scan_hex(struct span *rest, uint64_t *value)
{
    scan_blanks(rest);
    struct span digits = *rest;
    if (span_starts_with(digits, "0x") || span_starts_with(digits, "0X"))
        digits = span_skip(digits, 2);
    uint64_t number = 0;
    size_t size = 0;
    for (; size < digits.size && isxdigit((unsigned char)digits.data[size]); size++) {
        int digit = tolower((unsigned char)digits.data[size]);
        number = number << 4 | (uint64_t)(isdigit(digit) ? digit - '0' : digit - 'a' + 10);
    }
    if (!size || size > 16)
        return false;
    *value = number;
    *rest = span_skip(digits, size);
    return true;
}

bool scan_word(struct span *rest, struct span *word)
{
    scan_blanks(rest);
    size_t size = 0;
    while (size < rest->size && !isspace((unsigned char)rest->data[size]))
        size++;
    *word = (struct span){rest->data, size};
    *rest = span_skip(*rest, size);
    return size > 0;
}

bool scan_until(struct span *rest, const char *end, struct span *piece)
{
    scan_blanks(rest);
    size_t size = span_search(*rest, end);
    if (size == rest->size)
        return false;
    *piece = (struct span){rest->data, size};
    *rest = span_skip(*rest, size + strlen(end));
    return true;
}

static bool take_quoted(struct span *rest, size_t (*find)(struct span, char), struct span *text)
{
    struct span inside = *rest;
    if (!scan_text(&inside, "\""))
        return false;
    size_t size = find(inside, '"');
    if (size == inside.size)
        return false;
    *text = (struct span){inside.data, size};
    *rest = span_skip(inside, size + 1);
    return true;
}

bool scan_quoted(struct span *rest, struct span *text)
{
    return take_quoted(rest, span_find, text);
}

bool scan_quoted_to_last(struct span *rest, struct span *text)
{
    return take_quoted(rest, span_find_last, text);
}

struct span scan_trim(struct span text)
{
    scan_blanks(&text);
    while (text.size && isspace((unsigned char)text.data[text.size - 1]))
        text.size--;
    return text;
}
