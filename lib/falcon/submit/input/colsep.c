#include "falcon/submit/input/colsep.h"

#include <ctype.h>
#include <regex.h>
#include <string.h>

#include "base/mem.h"
#include "base/scan.h"

static const char operators[] = "\\.[()*+?{|^$";

struct colsep {
    struct buf literal; /* empty if the pattern has operators */
    regex_t regex;
};

struct translation {
    const char *at; /* the rest of the pattern */
    struct buf posix;
    struct buf literal;
    bool has_operators;
};

/* `*at` is past a backslash. Takes an escape that stands for one character, if there is one. */
static bool take_escaped_byte(const char **at, char *byte)
{
    static const char letters[] = "tnrfea", bytes[] = "\t\n\r\f\033\a";
    const char *text = *at;
    const char *letter = *text ? strchr(letters, *text) : NULL;
    if (*text == 'x' && isxdigit((unsigned char)text[1]) && isxdigit((unsigned char)text[2])) {
        *byte = (char)strtol((char[]){text[1], text[2], '\0'}, NULL, 16);
        *at += *byte ? 3 : 0;
        return *byte != '\0';
    }
    if (!letter && (!*text || isalnum((unsigned char)*text)))
        return false;
    *byte = *(letter ? &bytes[letter - letters] : text);
    ++*at;
    return true;
}

/* Returns what \d, \s, \w or \h matches as the inside of a bracket expression, or NULL. */
static const char *class_of(int letter)
{
    return letter == 'd'   ? "0-9"
           : letter == 's' ? "[:space:]"
           : letter == 'w' ? "[:alnum:]_"
           : letter == 'h' ? "[:blank:]"
                           : NULL;
}

static bool refuse_escape(const char *at, struct error *error)
{
    return error_input(error,
                       "\\%.1s is not supported; there are \\t, \\xHH, \\s, \\d and \\w, and \\\\ "
                       "is a backslash",
                       at);
}

/* In POSIX a backslash means nothing within brackets, and [.x.] is the character x. */
static bool translate_brackets(struct translation *to, struct error *error)
{
    const char *start = to->at + (*to->at == '^');
    buf_add_byte(&to->posix, '[');
    while (*to->at && (*to->at != ']' || to->at == start)) {
        const char *name_end = strncmp(to->at, "[:", 2) == 0 ? strstr(to->at, ":]") : NULL;
        size_t size = name_end ? (size_t)(name_end + 2 - to->at) : 1;
        char byte = 0;
        to->at += size;
        if (to->at[-1] != '\\')
            buf_add(&to->posix, (struct span){to->at - size, size});
        else if (take_escaped_byte(&to->at, &byte))
            buf_printf(&to->posix, strchr("[]^-", byte) ? "[.%c.]" : "%c", byte);
        else if (class_of(*to->at))
            buf_add_text(&to->posix, class_of(*to->at++));
        else
            return refuse_escape(to->at, error);
    }
    if (*to->at)
        buf_add_byte(&to->posix, *to->at++);
    return true;
}

static bool translate_operator(struct translation *to, char byte, struct error *error)
{
    to->has_operators = true;
    if (byte == '[')
        return translate_brackets(to, error);
    if (byte == '\\') {
        const char *members = class_of(tolower((unsigned char)*to->at));
        if (!members)
            return refuse_escape(to->at, error);
        buf_printf(&to->posix, "[%s%s]", isupper((unsigned char)*to->at++) ? "^" : "", members);
        return true;
    }
    if (byte == '(' && strncmp(to->at, "?:", 2) != 0)
        return error_input(error, "the only kind of group is (?:...); \\( is a parenthesis");
    if (strchr("*+?}", byte) && (*to->at == '?' || *to->at == '+'))
        return error_input(error, "%c%c is not supported; leave out the %c", byte, *to->at,
                           *to->at);
    to->at += byte == '(' ? 2 : 0;
    buf_add_byte(&to->posix, byte);
    return true;
}

static bool translate(struct translation *to, struct error *error)
{
    while (*to->at) {
        char byte = *to->at++;
        bool is_plain = byte == '\\' ? take_escaped_byte(&to->at, &byte)
                                     : !strchr(operators, byte) && byte != '}';
        if (is_plain) {
            buf_printf(&to->posix, "%s%c", strchr(operators, byte) ? "\\" : "", byte);
            buf_add_byte(&to->literal, byte);
        } else if (!translate_operator(to, byte, error)) {
            return false;
        }
    }
    return true;
}

/* regcomp() expands a counted repeat, so nested ones could take any amount of memory. */
static bool is_small(const char *posix)
{
    enum { EXPANDED_MAX = 4096 };
    uint64_t size = strlen(posix);
    for (const char *at = posix; *at && size <= EXPANDED_MAX; at++) {
        char *end = NULL;
        uint64_t count = *at == '{' ? strtoull(at + 1, &end, 10) : *at == '+' ? 1U : 0U;
        if (end && *end == ',' && isdigit((unsigned char)end[1]))
            count = strtoull(end + 1, NULL, 10);
        size *= count < EXPANDED_MAX ? count + 1 : EXPANDED_MAX;
    }
    return size <= EXPANDED_MAX;
}

static bool compile(regex_t *regex, const char *posix, struct error *error)
{
    if (!is_small(posix))
        return error_input(error, "the expression is too long, or repeats too much");
    int failure = regcomp(regex, posix, REG_EXTENDED);
    if (failure) {
        char text[128];
        regerror(failure, regex, text, sizeof text);
        return error_input(error, "%s; put a \\ before a character that is plain text", text);
    }
    if (regexec(regex, "", 0, NULL, 0) != 0)
        return true;
    regfree(regex);
    return error_input(error, "the expression matches between any two characters; write + for *, "
                              "and \\| for a bar");
}

struct colsep *colsep_create(const char *pattern, struct error *error)
{
    struct colsep *colsep = mem_new(struct colsep);
    struct translation to = {.at = pattern};
    bool valid = translate(&to, error);
    if (valid && !to.has_operators && to.literal.size)
        buf_add(&colsep->literal, buf_span(&to.literal));
    else
        valid = valid && compile(&colsep->regex, buf_text(&to.posix), error);
    buf_free(&to.posix);
    buf_free(&to.literal);
    if (valid)
        return colsep;
    error_add_context(error, "--colsep");
    free(colsep);
    return NULL;
}

void colsep_destroy(struct colsep *colsep)
{
    if (!colsep)
        return;
    if (!colsep->literal.size)
        regfree(&colsep->regex);
    buf_free(&colsep->literal);
    free(colsep);
}

/* Finds the first separator from `start` on. */
static bool find(const struct colsep *colsep, struct span line, size_t start, regmatch_t *match)
{
    *match = (regmatch_t){(regoff_t)start, (regoff_t)line.size};
    if (start == line.size)
        return false;
    if (!colsep->literal.size)
        return regexec(&colsep->regex, line.data, 1, match, REG_STARTEND) == 0 &&
               match->rm_eo > match->rm_so;
    const char *found =
        memmem(line.data + start, line.size - start, colsep->literal.data, colsep->literal.size);
    match->rm_so = found ? (regoff_t)(found - line.data) : 0;
    match->rm_eo = match->rm_so + (regoff_t)colsep->literal.size;
    return found != NULL;
}

void colsep_split(const struct colsep *colsep, struct span line, bool trims, struct cells *cells)
{
    regmatch_t match;
    for (size_t start = 0;; start = (size_t)match.rm_eo) {
        bool has_more = find(colsep, line, start, &match);
        struct span cell = {line.data + start,
                            (has_more ? (size_t)match.rm_so : line.size) - start};
        cells_add(cells, trims ? scan_trim(cell) : cell);
        if (!has_more)
            return;
    }
}

bool colsep_parse_byte(const char *pattern, char *byte, struct error *error)
{
    const char *rest = pattern + (*pattern != '\0');
    *byte = *pattern;
    if (*byte == '\\' && *rest && !take_escaped_byte(&rest, byte))
        *byte = '\0';
    return (*byte && !*rest && !strchr("\"\r\n", *byte)) ||
           error_input(error,
                       "--colsep: with --csv it must be one character, such as ';' or '\\t'");
}
