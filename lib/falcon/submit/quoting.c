#include "falcon/submit/quoting.h"

#include <string.h>

#include "base/escape.h"

/* Closers that are not the character itself. */
enum { ARITHMETIC = 'a', COMMENT = '\n' };

static char innermost(const struct quoting *quoting)
{
    return quoting->depth ? quoting->closers[quoting->depth - 1] : '\0';
}

static void open_with(struct quoting *quoting, char closer)
{
    if (quoting->depth < QUOTING_DEPTH_MAX)
        quoting->closers[quoting->depth++] = closer;
    else
        quoting->lost = "so deep in brackets";
}

/* What `byte` opens at this place, or 0. */
static char closer_for(const struct quoting *quoting, char byte)
{
    bool quoted = innermost(quoting) == '"';
    char previous = quoting->previous;
    if (byte == '`' || byte == '"' || (byte == '\'' && !quoted))
        return byte;
    if (byte == '(' && (previous == '(' || innermost(quoting) == ARITHMETIC))
        return quoted ? '\0' : ARITHMETIC;
    if (byte == '(' && (previous == '$' || !quoted))
        return ')';
    if (byte == '{' && previous == '$')
        return '}';
    if (byte == '#' && !quoted && strchr(" \t\n;&|(", previous))
        return COMMENT;
    return '\0';
}

static void follow_byte(struct quoting *quoting, char byte)
{
    char closer = innermost(quoting);
    bool literal = closer == '\'' || closer == COMMENT;
    if (quoting->previous == '\\' && !literal) {
        quoting->previous = 'x';
        return;
    }
    if (byte == (closer == ARITHMETIC ? ')' : closer))
        quoting->depth--;
    else if (!literal && closer != '`' && closer_for(quoting, byte))
        open_with(quoting, closer_for(quoting, byte));
    else if (byte == '<' && quoting->previous == '<' && !literal && closer != '"' &&
             closer != ARITHMETIC)
        quoting->lost = "after a here-document's <<";
    quoting->previous = byte;
}

void quoting_follow(struct quoting *quoting, struct span text)
{
    for (size_t i = 0; i < text.size; i++)
        follow_byte(quoting, text.data[i]);
}

const char *quoting_hazard(const struct quoting *quoting)
{
    if (quoting->lost)
        return quoting->lost;
    if (memchr(quoting->closers, '`', quoting->depth))
        return "within backquotes";
    if (memchr(quoting->closers, '}', quoting->depth))
        return "within ${...}";
    if (innermost(quoting) == COMMENT)
        return "in a comment";
    if (quoting->previous == '\\' && innermost(quoting) != '\'')
        return "after a backslash";
    return NULL;
}

char quoting_open_quote(const struct quoting *quoting)
{
    char closer = innermost(quoting);
    return closer == '\'' || closer == '"' ? closer : '\0';
}

void quoting_pass_value(struct quoting *quoting)
{
    quoting->previous = 'x';
}

/* The quote is closed around the value, which is then quoted on its own. */
void quoting_write(struct buf *script, char quote, struct span value)
{
    if (quote)
        buf_add_byte(script, quote);
    escape_shell(script, value);
    if (quote)
        buf_add_byte(script, quote);
}
