#include "io/escape.h"

#include <ctype.h>
#include <string.h>

#include "base/mem.h"

static bool is_plain_word(struct span word)
{
    for (size_t i = 0; i < word.size; i++)
        if (!isalnum((unsigned char)word.data[i]) && !strchr("_-+./:@%", word.data[i]))
            return false;
    return word.size > 0;
}

void escape_shell(struct buf *out, struct span word)
{
    if (is_plain_word(word))
        buf_add(out, word);
    else
        escape_shell_quoted(out, word);
}

void escape_shell_quoted(struct buf *out, struct span word)
{
    buf_add_byte(out, '\'');
    for (size_t i = 0; i < word.size; i++) {
        if (word.data[i] == '\'')
            buf_add_text(out, "'\\''");
        else
            buf_add_byte(out, word.data[i]);
    }
    buf_add_byte(out, '\'');
}

static bool is_continuation(char byte)
{
    return ((uint8_t)byte & 0xc0) == 0x80;
}

void escape_message(struct buf *out, struct span text, size_t limit)
{
    size_t size = text.size <= limit ? text.size : limit;
    while (size > 0 && size < text.size && is_continuation(text.data[size]))
        size--;
    for (size_t i = 0; i < size; i++) {
        if (iscntrl((unsigned char)text.data[i]))
            buf_printf(out, "\\x%02x", (unsigned char)text.data[i]);
        else
            buf_add_byte(out, text.data[i]);
    }
    if (size < text.size)
        buf_add_text(out, "...");
}

void escape_json(struct buf *out, struct span text)
{
    static const char short_forms[] = {
        ['\t'] = 't', ['\n'] = 'n', ['\r'] = 'r', ['"'] = '"', ['\\'] = '\\'};
    static const char digits[] = "0123456789abcdef";
    char *start = buf_reserve(out, text.size * strlen("\\u0000"));
    char *end = start;
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = (uint8_t)text.data[i];
        if (byte < sizeof short_forms && short_forms[byte])
            end = mempcpy(end, (char[]){'\\', short_forms[byte]}, 2);
        else if (byte < ' ')
            end = mempcpy(end, (char[]){'\\', 'u', '0', '0', digits[byte >> 4], digits[byte & 15]},
                          6);
        else
            *end++ = (char)byte;
    }
    out->size += (size_t)(end - start);
}

void escape_xml(struct buf *out, const char *text)
{
    AUTO_FREE char *name = escape_to_show(span_of(text));
    for (const char *at = name; *at; at++) {
        if (strchr("<>&\"", *at))
            buf_printf(out, "&#%d;", *at);
        else if (at - name >= 2 && (*at & 0xfe) == 0xbe && memcmp(at - 2, "\xef\xbf", 2) == 0)
            buf_add_byte(out, '\xbd'); /* U+FFFE and U+FFFF are not XML, and become U+FFFD */
        else
            buf_add_byte(out, *at);
    }
}

/* The narrow ranges rule out overlong forms, surrogates and code points above U+10FFFF. */
static struct escape_utf8 start_character(uint8_t byte)
{
    if (byte >= 0xc2 && byte <= 0xdf)
        return (struct escape_utf8){1, 0x80, 0xbf, false};
    if (byte >= 0xe0 && byte <= 0xef)
        return (struct escape_utf8){2, byte == 0xe0 ? 0xa0 : 0x80, byte == 0xed ? 0x9f : 0xbf,
                                    false};
    if (byte >= 0xf0 && byte <= 0xf4)
        return (struct escape_utf8){3, byte == 0xf0 ? 0x90 : 0x80, byte == 0xf4 ? 0x8f : 0xbf,
                                    false};
    return (struct escape_utf8){.broken = true};
}

void escape_utf8_feed(struct escape_utf8 *check, struct span piece)
{
    for (size_t i = 0; i < piece.size && !check->broken; i++) {
        uint8_t byte = (uint8_t)piece.data[i];
        if (check->missing)
            *check = (struct escape_utf8){(uint8_t)(check->missing - 1), 0x80, 0xbf,
                                          byte < check->low || byte > check->high};
        else if (byte >= 0x80)
            *check = start_character(byte);
    }
}

bool escape_utf8_valid(const struct escape_utf8 *check)
{
    return !check->broken && !check->missing;
}

bool escape_is_utf8(struct span text)
{
    struct escape_utf8 check = {0};
    escape_utf8_feed(&check, text);
    return escape_utf8_valid(&check);
}

/* The size of the character that `text` starts with, or 0 if that is broken or a control. */
static size_t printable_size(struct span text)
{
    uint8_t first = (uint8_t)text.data[0];
    if (first < 0x80)
        return !iscntrl(first);
    size_t size = 1U + start_character(first).missing;
    if (size > text.size || !escape_is_utf8((struct span){text.data, size}))
        return 0;
    return first == 0xc2 && (uint8_t)text.data[1] < 0xa0 ? 0 : size;
}

void escape_in_place(char *text, size_t size)
{
    for (size_t at = 0, good = 0; at < size; at += good ?: 1) {
        good = printable_size((struct span){text + at, size - at});
        if (!good)
            text[at] = '?';
    }
}

char *escape_to_show(struct span text)
{
    struct buf copy = {0};
    buf_add(&copy, text);
    escape_in_place(buf_text(&copy), copy.size);
    return copy.data;
}

char *escape_to_name(struct span text)
{
    bool is_utf8 = escape_is_utf8(text);
    char *name = mem_alloc(text.size + 1, 1);
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = (uint8_t)text.data[i];
        name[i] = iscntrl(byte) || (byte >= 0x80 && !is_utf8) ? (char)'?' : text.data[i];
    }
    return name;
}
