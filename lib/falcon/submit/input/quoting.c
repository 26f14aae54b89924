#include "falcon/submit/input/quoting.h"

#include <string.h>

#include "io/escape.h"

/* Closers that are not the character itself. */
enum { ARITHMETIC = 'a', ANSI_QUOTE = '$', COMMENT = '\n' };

/* Stands for a character that has no meaning to the shell. */
enum { ORDINARY = 'x' };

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

/* Returns the closer of what `byte` opens at this place, or 0. */
static char closer_for(const struct quoting *quoting, char byte)
{
    bool quoted = innermost(quoting) == '"';
    char previous = quoting->previous;
    if (byte == '\'' && !quoted && previous == '$')
        return ANSI_QUOTE;
    if (byte == '`' || byte == '"' || (byte == '\'' && !quoted))
        return byte;
    if (byte == '(' && (previous == '(' || innermost(quoting) == ARITHMETIC))
        return quoted ? '\0' : ARITHMETIC;
    if (byte == '(' && (previous == '$' || !quoted))
        return ')';
    if (byte == '#' && !quoted && strchr(" \t\n;&|(", previous))
        return COMMENT;
    return '\0';
}

static bool is_intricate(const struct quoting *quoting, char byte)
{
    if (quoting->previous == '$' && strchr("({['\"", byte))
        return true;
    return strchr(innermost(quoting) == '"' ? "`" : "`(#[\n", byte) != NULL;
}

static void follow_byte(struct quoting *quoting, char byte)
{
    char closer = innermost(quoting);
    bool literal = closer == '\'' || closer == ANSI_QUOTE || closer == COMMENT;
    bool is_here_string = quoting->has_here_operator && byte == '<';
    quoting->has_here_operator = false;
    if (is_here_string) { /* bash's <<< takes an ordinary word */
        quoting->lost = NULL;
        quoting->previous = ' ';
        return;
    }
    if (quoting_escapes(quoting)) {
        quoting->intricate = quoting->intricate || byte == '\n';
        quoting->previous = ORDINARY;
        return;
    }
    quoting->intricate = quoting->intricate || (!literal && is_intricate(quoting, byte));
    if (byte == (closer == ARITHMETIC ? ')' : closer == ANSI_QUOTE ? '\'' : closer))
        quoting->depth--;
    else if (!literal && closer_for(quoting, byte))
        open_with(quoting, closer_for(quoting, byte));
    else if (byte == '<' && quoting->previous == '<' && !literal && closer != '"' &&
             closer != ARITHMETIC)
        quoting->has_here_operator = !quoting->lost;
    if (quoting->has_here_operator)
        quoting->lost = "after a here-document's <<";
    quoting->previous = byte;
}

void quoting_follow(struct quoting *quoting, struct span text)
{
    for (size_t i = 0; i < text.size; i++)
        follow_byte(quoting, text.data[i]);
}

char quoting_open_quote(const struct quoting *quoting)
{
    char closer = innermost(quoting);
    if (closer == ANSI_QUOTE)
        return '\'';
    return closer == '\'' || closer == '"' ? closer : '\0';
}

bool quoting_escapes(const struct quoting *quoting)
{
    return quoting->previous == '\\' && innermost(quoting) != '\'' && innermost(quoting) != COMMENT;
}

bool quoting_in_arithmetic(const struct quoting *quoting)
{
    return innermost(quoting) == ARITHMETIC;
}

bool quoting_in_comment(const struct quoting *quoting)
{
    return innermost(quoting) == COMMENT;
}

const char *quoting_hazard(const struct quoting *quoting)
{
    if (quoting->previous == '\\' && innermost(quoting) != '\'')
        return "after a backslash";
    return quoting->lost;
}

struct quoting_place quoting_pass_value(struct quoting *quoting, struct span next)
{
    char closer = innermost(quoting);
    struct quoting_place place = {
        .quote = quoting_open_quote(quoting),
        .alone = !closer && strchr(" ", quoting->previous) && span_starts_with(next, " "),
        .by_variable = quoting->intricate,
        .is_ansi = closer == ANSI_QUOTE,
    };
    quoting->previous = ORDINARY;
    quoting->has_here_operator = false;
    return place;
}

/* This form of reference gives the value as one word, within double quotes or outside them. */
static void add_variable(struct quoting_script *script, struct quoting_place place,
                         struct span value)
{
    unsigned number = ++script->variables;
    const char *quote = place.quote == '\'' ? "'" : "";
    buf_printf(&script->assignments, "falcon_%u=", number);
    escape_shell(&script->assignments, value);
    buf_add_text(&script->assignments, "; ");
    buf_printf(&script->body, "%s${falcon_%u+\"$falcon_%u\"}%s", quote, number, number,
               place.is_ansi ? "$'" : quote);
}

/* To quote a value in place, an open quote is closed around it. Even a plain value is quoted unless
 * it stands alone, or it would join a variable's name or a redirection. */
void quoting_add_value(struct quoting_script *script, struct quoting_place place, struct span value)
{
    struct span quote = {&place.quote, place.quote ? 1 : 0};
    if (place.by_variable) {
        add_variable(script, place, value);
    } else if (place.alone) {
        escape_shell(&script->body, value);
    } else {
        buf_add(&script->body, quote);
        escape_shell_quoted(&script->body, value);
        buf_add(&script->body, quote);
    }
}

struct buf quoting_finish(struct quoting_script *script)
{
    struct buf text = script->assignments;
    buf_add(&text, buf_span(&script->body));
    buf_free(&script->body);
    return text;
}
