#include "falcon/submit/input/shell_text.h"

#include <ctype.h>
#include <string.h>

#include "base/mem.h"
#include "falcon/submit/input/quoting.h"

enum { MARGIN = 4 };

static const char metacharacters[] = " \t\n;&|()<>";

static void add(struct shell_text *text, char byte, struct shell_byte about)
{
    text->bytes[text->size] = byte;
    text->about[text->size++] = about;
}

/* Syntax that `struct quoting` can misread, and commands that run quoted text in this shell. */
static bool is_doubtful(const struct shell_text *text, struct span script)
{
    return span_search(script, "$'") < script.size || span_find(script, '`') < script.size ||
           (span_search(script, "$(") < script.size && shell_text_mentions(text, "case ")) ||
           shell_text_mentions(text, "eval trap alias ");
}

static bool holds(struct span text, const char *part)
{
    return span_search(text, part) < text.size;
}

/* Whether a # that follows `before`, and looks like a comment, surely is one. */
static bool is_sure_comment(struct span before)
{
    return (!before.size || strchr(" \t\n;&", before.data[before.size - 1])) &&
           !holds(before, "$'") && !holds(before, "`") &&
           !(holds(before, "$(") && holds(before, "case"));
}

/* Turns comments into empty lines, up to the first that may be none, as in ${name%% #*}. Values
 * stay, because they are known by their count. */
static void blank_comments(struct buf *script)
{
    struct quoting quoting = {0};
    size_t brackets = 0;
    size_t braces = 0;
    for (size_t i = 0; i < script->size && !quoting.lost; i++) {
        char byte = script->data[i];
        bool was_comment = quoting_in_comment(&quoting);
        bool is_literal =
            was_comment || quoting_escapes(&quoting) || quoting_open_quote(&quoting) == '\'';
        bool is_nested = brackets || braces || quoting_in_arithmetic(&quoting);
        if (!is_literal) {
            brackets += byte == '[';
            brackets -= brackets && byte == ']';
            braces += byte == '{' && quoting.previous == '$';
            braces -= braces && byte == '}' && !brackets;
        }
        quoting_follow(&quoting, (struct span){byte ? &byte : "x", 1});
        if (!quoting_in_comment(&quoting))
            continue;
        if (!was_comment && (is_nested || !is_sure_comment((struct span){script->data, i})))
            return;
        if (byte)
            script->data[i] = '\n';
    }
}

static struct shell_text read_uncommented(struct span script)
{
    size_t room = script.size + 2 * MARGIN;
    struct shell_text text = {mem_array(char, room), mem_array(struct shell_byte, room), MARGIN,
                              false};
    memset(text.bytes, ' ', room);
    struct quoting quoting = {0};
    for (size_t i = 0; i < script.size; i++) {
        char byte = script.data[i];
        bool escaped = quoting_escapes(&quoting);
        struct shell_byte about = {.quote = escaped ? '\'' : quoting_open_quote(&quoting),
                                   .arithmetic = quoting_in_arithmetic(&quoting)};
        quoting_follow(&quoting, (struct span){byte ? &byte : "x", 1});
        if (byte == '(' && !escaped) /* in "$(", it belongs with what it opens */
            about.quote = quoting_open_quote(&quoting);
        if (byte != '\'' && byte != '"' && byte != '\\' && !(escaped && byte == '\n'))
            add(&text, byte, about);
    }
    quoting_follow(&quoting, span_of("\n"));
    text.doubtful = quoting.lost || quoting.depth || is_doubtful(&text, script);
    return text;
}

struct shell_text shell_text_read(struct span script)
{
    AUTO(buf_free) struct buf copy = {0};
    buf_add(&copy, script);
    blank_comments(&copy);
    return read_uncommented(buf_span(&copy));
}

void shell_text_free(struct shell_text *text)
{
    free(text->bytes);
    free(text->about);
}

struct span shell_text_span(const struct shell_text *text, struct shell_range range)
{
    return (struct span){text->bytes + range.start, range.end - range.start};
}

bool shell_text_has(const struct shell_text *text, size_t at, const char *prefix)
{
    return at < text->size &&
           span_starts_with((struct span){text->bytes + at, text->size - at}, prefix);
}

bool shell_text_among(const struct shell_text *text, size_t at, const char *set)
{
    return text->bytes[at] && strchr(set, text->bytes[at]);
}

bool shell_text_is_listed(struct span word, const char *list)
{
    for (struct span rest = span_of(list), entry; span_split(&rest, ' ', &entry);)
        if (span_equal(entry, word))
            return true;
    return false;
}

bool shell_text_mentions(const struct shell_text *text, const char *list)
{
    for (size_t at = 0, end = 0; at < text->size; at = end + 1) {
        end = shell_text_name_end(text, at);
        if (end > at && shell_text_is_listed((struct span){text->bytes + at, end - at}, list))
            return true;
    }
    return false;
}

size_t shell_text_name_end(const struct shell_text *text, size_t at)
{
    while (isalnum((unsigned char)text->bytes[at]) || text->bytes[at] == '_')
        at++;
    return at;
}

size_t shell_text_closer(const struct shell_text *text, size_t at)
{
    static const char pairs[] = "()[]{}``";
    char opener = text->bytes[at];
    char closer = strchr(pairs, opener)[1];
    size_t depth = 1;
    for (size_t i = at + 1; i < text->size; i++) {
        if (opener != '`' && text->about[i].quote != text->about[at].quote)
            continue;
        if (text->bytes[i] == closer && --depth == 0)
            return i;
        depth += text->bytes[i] == opener;
    }
    return text->size;
}

static bool is_bare(const struct shell_text *text, size_t at, const char *set)
{
    return !text->about[at].quote && shell_text_among(text, at, set);
}

static bool opens_group(const struct shell_text *text, size_t at)
{
    return text->about[at].quote != '\'' &&
           (text->bytes[at] == '`' || shell_text_has(text, at - 1, "${") ||
            shell_text_has(text, at - 1, "$[") ||
            (is_bare(text, at, "(") && shell_text_among(text, at - 1, "$=<>")));
}

size_t shell_text_word_end(const struct shell_text *text, size_t at)
{
    for (; at < text->size; at++) {
        if (opens_group(text, at))
            at = shell_text_closer(text, at);
        else if (is_bare(text, at, metacharacters))
            return at;
    }
    return text->size;
}

bool shell_text_next_word(const struct shell_text *text, struct shell_range *word)
{
    size_t at = word->end;
    while (at < text->size && is_bare(text, at, " \t"))
        at++;
    if (at >= text->size)
        return false;
    size_t end = shell_text_word_end(text, at);
    *word = (struct shell_range){at, end > at ? end : at + 1};
    return true;
}

bool shell_text_next_argument(const struct shell_text *text, struct shell_range *word)
{
    bool redirected = false;
    while (shell_text_next_word(text, word)) {
        size_t at = word->start;
        if (is_bare(text, at, "<>") ||
            (is_bare(text, at, "&|") && (redirected || text->bytes[at + 1] == '>')))
            redirected = true;
        else if (is_bare(text, at, ";&|)\n"))
            return false;
        else if (!redirected)
            return true;
        else
            redirected = false;
    }
    return false;
}
