#include "falcon/submit/input/shell_text.h"

#include <ctype.h>
#include <string.h>

#include "base/mem.h"
#include "falcon/submit/input/quoting.h"

enum { MARGIN = 4 };

static const char metacharacters[] = " \t\n;&|()<>";

static bool holds(struct span text, const char *part)
{
    return span_search(text, part) < text.size;
}

/* Syntax that `struct quoting` can misread, and commands that run quoted text in this shell. */
static bool is_doubtful(const struct shell_text *text, struct span script)
{
    return holds(script, "$'") || holds(script, "`") ||
           (holds(script, "$(") && shell_text_mentions(text, "case ")) ||
           shell_text_mentions(text, "eval trap alias ");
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
        if (!is_literal && braces && (byte == '"' || byte == '('))
            return; /* a brace within those does not close the expansion */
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
    struct shell_text text = {.bytes = mem_array(char, room),
                              .about = mem_array(struct shell_byte, room),
                              .size = MARGIN};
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
        if (byte != '\'' && byte != '"' && byte != '\\' && !(escaped && byte == '\n')) {
            text.bytes[text.size] = byte;
            text.about[text.size++] = about;
        }
    }
    quoting_follow(&quoting, span_of("\n"));
    text.doubtful = quoting.lost || quoting.depth || is_doubtful(&text, script);
    return text;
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

bool shell_text_word_is(const struct shell_text *text, struct shell_range word, const char *list)
{
    return shell_text_is_listed(shell_text_span(text, word), list);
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

/* A command may follow each of these. */
static const char keywords[] = "! { } if then elif else fi while until do done esac time ";
static const char runners[] = "command builtin jobs eval trap ";

/* A name follows these, and then perhaps a keyword. */
static const char namers[] = "for select function coproc ";

/* Each of their arguments is an assignment. */
static const char declarers[] = "declare typeset local export readonly ";

/* Returns the end of the assignment at `at`, or `at` if there is none. A subscript may hold
 * blanks. */
static size_t assignment_end(const struct shell_text *text, size_t at)
{
    size_t end = shell_text_name_end(text, at);
    if (end == at)
        return at;
    if (text->bytes[end] == '[')
        end = shell_text_closer(text, end) + 1;
    bool assigns = shell_text_has(text, end, "=") || shell_text_has(text, end, "+=");
    return assigns ? shell_text_word_end(text, end) : at;
}

/* Whether the word may expand to nothing, or to one of `runners`. */
static bool may_vanish(const struct shell_text *text, struct shell_range word)
{
    for (size_t at = word.start; at < word.end; at++) {
        if (text->bytes[at] == '/')
            return false;
        if (text->bytes[at] == '`' ||
            (text->bytes[at - 1] == '$' && shell_text_among(text, at, "{([")))
            at = shell_text_closer(text, at);
    }
    return shell_text_among(text, word.start, "$`");
}

/* Whether the command is `set -k` or its like, after which an assignment may stand anywhere. */
static bool sets_keyword(const struct shell_text *text, struct shell_range word)
{
    if (!shell_text_word_is(text, word, "set shopt "))
        return false;
    while (shell_text_next_argument(text, &word) && !shell_text_word_is(text, word, "-- ")) {
        struct span bytes = shell_text_span(text, word);
        if (span_is(bytes, "keyword") || shell_text_among(text, word.start, "$`") ||
            (bytes.data[0] == '-' && span_find(bytes, 'k') < bytes.size))
            return true;
    }
    return false;
}

/* Whether the word gives a function's arguments, as in `retry() { "$@" || "$@"; }`. */
static bool is_positional(const struct shell_text *text, struct shell_range word)
{
    size_t name = word.start + 1 + shell_text_has(text, word.start, "${");
    return text->bytes[word.start] == '$' && shell_text_among(text, name, "@*123456789");
}

/* Whether the word is the 2 of 2>file, or the {fd} of {fd}>file. */
static bool is_descriptor(const struct shell_text *text, struct shell_range word)
{
    return shell_text_among(text, word.start, "0123456789{") &&
           shell_text_among(text, word.end, "<>");
}

/* Marks the command at `at`, from its first word to its name. Returns whether it may run words that
 * stand elsewhere as arguments. */
static bool mark_command(struct shell_text *text, size_t at)
{
    bool is_name = false;
    bool declares = false;
    bool runs_arguments = false;
    for (struct shell_range word = {at, at}; shell_text_next_argument(text, &word);) {
        text->about[word.start].leads = true;
        size_t end = assignment_end(text, word.start);
        if (end > word.start) {
            word.end = end;
            continue;
        }
        runs_arguments |=
            !declares && (is_positional(text, word) || shell_text_word_is(text, word, "alias ") ||
                          sets_keyword(text, word));
        declares |= shell_text_word_is(text, word, declarers);
        text->expands_command |= !declares && may_vanish(text, word);
        bool goes_on = is_name || declares || text->bytes[word.start] == '-' ||
                       shell_text_word_is(text, word, keywords) ||
                       shell_text_word_is(text, word, runners) || is_descriptor(text, word) ||
                       may_vanish(text, word);
        is_name = shell_text_word_is(text, word, namers);
        if (!goes_on && !is_name)
            break;
    }
    return runs_arguments;
}

/* Marks the subscripts in name=([1]=a [2]=b). */
static void mark_elements(struct shell_text *text, struct shell_range elements)
{
    for (size_t at = elements.start; at < elements.end; at++)
        text->about[at].leads |= text->bytes[at] == '[';
}

/* Whether a command may start after the byte at `at`. */
static bool is_separator(const struct shell_text *text, size_t at)
{
    if (text->about[at].quote && !text->doubtful)
        return false;
    return shell_text_among(text, at, ";&|()`\n") || shell_text_has(text, at - 2, " ]]");
}

/* Sets `leads` wherever a word may name a command or assign to a variable. Where it is unsure, it
 * sets too many. */
static void mark_commands(struct shell_text *text)
{
    AUTO_FREE bool *is_within_word = mem_array(bool, text->size + 1);
    bool has_patterns = shell_text_mentions(text, "case "); /* whose ) may seem to end a $( */
    bool runs_arguments = mark_command(text, 1);
    for (size_t at = 2; at < text->size; at++) {
        if (!is_separator(text, at) || is_within_word[at])
            continue;
        bool opens = text->bytes[at] == '(';
        if (opens && !has_patterns && shell_text_among(text, at - 1, "$<>"))
            is_within_word[shell_text_closer(text, at)] = true;
        if (opens && text->bytes[at - 1] == '=')
            mark_elements(text, (struct shell_range){at, shell_text_closer(text, at)});
        runs_arguments |= mark_command(text, at + 1);
    }
    for (size_t at = 0; runs_arguments && at < text->size; at++)
        text->about[at].leads = true;
}

bool shell_text_leads(const struct shell_text *text, size_t at)
{
    return text->about[at].leads || (text->doubtful && text->about[at].quote);
}

struct shell_text shell_text_read(struct span script)
{
    AUTO(buf_free) struct buf copy = {0};
    buf_add(&copy, script);
    blank_comments(&copy);
    struct shell_text text = read_uncommented(buf_span(&copy));
    mark_commands(&text);
    return text;
}
