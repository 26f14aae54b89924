#include "falcon/submit/input/shell_commands.h"

#include "base/mem.h"

/* A command may follow each of these. */
static const char keywords[] = "! { } if then elif else fi while until do done esac time ";
static const char runners[] = "command builtin jobs eval trap ";

/* A name follows these, and then perhaps a keyword. */
static const char namers[] = "for select function coproc ";

/* Each of their arguments is an assignment. */
static const char declarers[] = "declare typeset local export readonly ";

static bool word_is(const struct shell_text *text, struct shell_range word, const char *list)
{
    return shell_text_is_listed(shell_text_span(text, word), list);
}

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
    if (!word_is(text, word, "set shopt "))
        return false;
    while (shell_text_next_argument(text, &word)) {
        struct span bytes = shell_text_span(text, word);
        if (span_is(bytes, "keyword") ||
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
        runs_arguments |= !declares && (is_positional(text, word) ||
                                        word_is(text, word, "alias ") || sets_keyword(text, word));
        declares |= word_is(text, word, declarers);
        bool goes_on = is_name || declares || text->bytes[word.start] == '-' ||
                       word_is(text, word, keywords) || word_is(text, word, runners) ||
                       is_descriptor(text, word) || may_vanish(text, word);
        is_name = word_is(text, word, namers);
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

void shell_commands_mark(struct shell_text *text)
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

bool shell_commands_lead(const struct shell_text *text, size_t at)
{
    return text->about[at].leads || (text->doubtful && text->about[at].quote);
}
