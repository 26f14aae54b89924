#include "falcon/submit/input/injection.h"

#include <ctype.h>

#include "base/mem.h"
#include "base/strmap.h"
#include "falcon/submit/input/shell_text.h"

/* These bound the search's time and stack. A script beyond them is taken to evaluate its values. */
enum { SEARCHED_SIZE_MAX = 16 << 10, STEPS_MAX = 2000 };

/* How the shell takes a piece of the script. */
enum use {
    EXPANDED = 1,  /* what it expands to may be evaluated */
    EVALUATED = 2, /* so may the variables that it names without a $ */
    OPERAND = 4,   /* the same, and it is known to be arithmetic */
};

struct search {
    struct shell_text text;
    bool sets_unseen;       /* a command may set variables that the script does not assign */
    bool sets_named;        /* a command may set variables that its arguments name */
    bool has_arrays;        /* `declare a="$v"` parses $v again if a is an array */
    bool has_text_keys;     /* a subscript may be an associative array's, and no arithmetic */
    struct strmap followed; /* the uses for which each variable has been followed */
    unsigned steps;
    struct injection found;
};

/* The shell itself puts a command's words or input into these, and into those of BASH_. */
static const char implicit_variables[] = "_ REPLY OPTARG MAPFILE PWD OLDPWD DIRSTACK COMPREPLY ";

/* bash evaluates what is assigned to these. */
static const char evaluated_variables[] = "RANDOM SRANDOM OPTIND HISTCMD SECONDS BASHPID PS4 ";

/* The places from the 64th on share a bit. */
static uint64_t bit_of(size_t place)
{
    return UINT64_C(1) << (place < 63 ? place : 63);
}

static bool take_step(struct search *search)
{
    if (++search->steps <= STEPS_MAX)
        return true;
    search->found.possible = true;
    return false;
}

static void follow(struct search *search, struct shell_range range, enum use use);

/* Returns the start of the run of letters, digits and underscores that ends at `end`. */
static size_t name_start(const struct shell_text *text, size_t end)
{
    size_t start = end;
    while (shell_text_name_end(text, start - 1) >= end)
        start--;
    return start;
}

/* Returns whether the text at `at` continues a number, as after 0x or 16#. */
static bool follows_base(const struct shell_text *text, size_t at)
{
    size_t end = at - (text->bytes[at - 1] == '#');
    size_t start = name_start(text, end);
    return start < end && isdigit((unsigned char)text->bytes[start]) &&
           !shell_text_among(text, start - 1, "$");
}

static void follow_value(struct search *search, size_t at, enum use use)
{
    search->found.possible = true;
    if (use != OPERAND || !take_step(search))
        return;
    size_t place = 0;
    for (size_t i = 0; i < at; i++)
        place += search->text.bytes[i] == '\0';
    if (follows_base(&search->text, at))
        search->found.digits |= bit_of(place);
    else
        search->found.arithmetic |= bit_of(place);
}

/* Follows what this mention of a variable may put into it. */
static void follow_mention(struct search *search, struct shell_range name, enum use use)
{
    const struct shell_text *text = &search->text;
    size_t at = name.end;
    bool leads = shell_text_leads(text, name.start);
    if (shell_text_has(text, name.start - 2, "${")) {
        if (shell_text_has(text, at, "=") || shell_text_has(text, at, ":="))
            follow(search, (struct shell_range){at, shell_text_closer(text, name.start - 1)}, use);
    } else if (text->bytes[name.start - 1] == '$' || shell_text_has(text, name.start - 3, "${#") ||
               !(leads || search->sets_named || text->about[at].arithmetic)) {
        return;
    } else if (shell_text_has(text, at, "=") || shell_text_has(text, at, "+=")) {
        follow(search, (struct shell_range){at, shell_text_word_end(text, at)}, use);
    } else if (!text->about[at].arithmetic) {
        search->found.possible = true; /* as in `for name`, `printf -v name` or name[1]= */
        struct shell_range word = name;
        if (shell_text_has(text, at, " in "))
            while (shell_text_next_argument(text, &word))
                follow(search, word, use);
    }
}

static void follow_assignments(struct search *search, struct span name, enum use use)
{
    const struct shell_text *text = &search->text;
    uint32_t *followed = strmap_add(&search->followed, name, 0);
    if (*followed & use)
        return;
    *followed |= use;
    for (size_t at = 0, end = 0; at < text->size; at = end + 1) {
        end = shell_text_name_end(text, at);
        if (span_equal((struct span){text->bytes + at, end - at}, name))
            follow_mention(search, (struct shell_range){at, end}, use);
    }
}

static bool is_implicit(struct span name)
{
    return isdigit((unsigned char)name.data[0]) || span_starts_with(name, "BASH_") ||
           span_starts_with(name, "falcon_") || shell_text_is_listed(name, implicit_variables);
}

/* A variable may hold the name of another, which is then evaluated too. */
static void follow_variable(struct search *search, struct shell_range range, enum use use)
{
    struct span name = shell_text_span(&search->text, range);
    if (search->sets_unseen || is_implicit(name))
        search->found.possible = true;
    follow_assignments(search, name, use == OPERAND ? OPERAND : EVALUATED);
}

/* Follows the expansion whose $ is at `at`, and returns its end. */
static size_t follow_expansion(struct search *search, size_t at, enum use use)
{
    const struct shell_text *text = &search->text;
    if (!shell_text_among(text, at + 1, "({")) {
        struct shell_range name = {at + 1, shell_text_name_end(text, at + 1)};
        if (name.end > name.start)
            follow_variable(search, name, use);
        else if (shell_text_among(text, at + 1, "@*"))
            search->found.possible = true;
        return name.end;
    }
    struct shell_range inside = {at + 2, shell_text_closer(text, at + 1)};
    if (text->bytes[at + 1] == '(') {
        /* Arithmetic gives a number. A command may print anything that it has been given. */
        if (text->bytes[inside.start] != '(' ||
            shell_text_closer(text, inside.start) + 1 != inside.end)
            search->found.possible = true;
    } else if (text->bytes[inside.start] != '#') {
        struct shell_range name = {inside.start, shell_text_name_end(text, inside.start)};
        bool whole = name.end == inside.end || shell_text_has(text, name.end, ":-");
        if (name.end > name.start)
            follow_variable(search, name, whole ? use : EVALUATED);
        else
            search->found.possible = true;
        follow(search, (struct shell_range){name.end, inside.end}, whole ? use : EVALUATED);
    }
    return inside.end + 1;
}

/* Finds the values that can end up in `range`. Quotes do not stop that: `let '$v'` evaluates $v. */
static void follow(struct search *search, struct shell_range range, enum use use)
{
    const struct shell_text *text = &search->text;
    if (!take_step(search))
        return;
    for (size_t at = range.start; at < range.end;) {
        char byte = text->bytes[at];
        size_t end = shell_text_name_end(text, at);
        if (byte == '\0') {
            follow_value(search, at, use);
        } else if (byte == '$') {
            end = follow_expansion(search, at, use);
        } else if (byte == '`') {
            search->found.possible = true;
            end = shell_text_closer(text, at) + 1;
        } else if (byte == '[' && use == EXPANDED) {
            use = EVALUATED;
        } else if (end > at && use != EXPANDED && !isdigit((unsigned char)byte) &&
                   !follows_base(text, at)) {
            follow_variable(search, (struct shell_range){at, end}, use);
        }
        at = end > at ? end : at + 1;
    }
}

/* Whether a value could make an option or an operator of this word. */
static bool starts_unknown(const struct shell_text *text, struct shell_range word)
{
    size_t at = word.start + (text->bytes[word.start] == '-');
    return text->bytes[at] == '\0' || shell_text_among(text, at, "$`");
}

/* Whether the word can become several. A value that is put there directly never does. */
static bool may_split(const struct shell_text *text, struct shell_range word)
{
    for (size_t at = word.start; at < word.end; at++) {
        if ((!text->about[at].quote && shell_text_among(text, at, "$`")) ||
            shell_text_has(text, at, "$@") || shell_text_has(text, at, "{@") ||
            shell_text_has(text, at, "[@]"))
            return true;
        if (shell_text_has(text, at, "$("))
            at = shell_text_closer(text, at + 1);
    }
    return false;
}

/* Each of these is given the name of a command, and searches its arguments. */
typedef void command_search(struct search *search, struct shell_range word);

static void search_let(struct search *search, struct shell_range word)
{
    while (shell_text_next_argument(&search->text, &word))
        follow(search, word, OPERAND);
}

static void search_names(struct search *search, struct shell_range word)
{
    while (shell_text_next_argument(&search->text, &word))
        follow(search, word, EXPANDED);
}

/* The word after -v is a variable's name, in `test` and in `printf`. */
static bool may_be_dash_v(const struct shell_text *text, struct shell_range word)
{
    return starts_unknown(text, word) || shell_text_has(text, word.start, "-v");
}

static void search_test(struct search *search, struct shell_range word)
{
    const struct shell_text *text = &search->text;
    for (bool is_name = false; shell_text_next_argument(text, &word);) {
        if (is_name || may_split(text, word))
            follow(search, word, EXPANDED);
        is_name = may_be_dash_v(text, word);
    }
}

static void search_printf(struct search *search, struct shell_range word)
{
    const struct shell_text *text = &search->text;
    if (!shell_text_next_argument(text, &word) || !may_be_dash_v(text, word))
        return;
    struct shell_range first = word;
    bool has_more = shell_text_next_argument(text, &word);
    if (has_more || may_split(text, first))
        follow(search, first, EXPANDED);
    if (has_more)
        follow(search, word, EXPANDED);
}

static void search_conditional(struct search *search, struct shell_range word)
{
    static const char comparisons[] = "-eq -ne -lt -le -gt -ge ";
    const struct shell_text *text = &search->text;
    for (struct shell_range before = word;
         shell_text_next_word(text, &word) && !shell_text_word_is(text, word, "]] ");) {
        if (text->bytes[word.start] == '\n')
            continue;
        if (shell_text_word_is(text, word, comparisons))
            follow(search, before, OPERAND);
        else if (shell_text_word_is(text, before, comparisons))
            follow(search, word, OPERAND);
        else if (shell_text_word_is(text, before, "-v "))
            follow(search, word, EXPANDED);
        before = word;
    }
}

/* An integer, a reference or an array evaluates what is assigned to it, now or later. */
static void search_declaration(struct search *search, struct shell_range word)
{
    const struct shell_text *text = &search->text;
    bool only_exports = shell_text_word_is(text, word, "export readonly ");
    bool integer = false;
    while (shell_text_next_argument(text, &word)) {
        struct span bytes = shell_text_span(text, word);
        struct span name = {bytes.data, span_find(bytes, '=')};
        if (bytes.data[0] == '-') {
            integer = integer || span_find(bytes, 'i') < bytes.size;
            for (size_t at = word.start; at < word.end; at++)
                search->found.possible |= shell_text_among(text, at, "inaA");
        }
        if (integer)
            follow(search, word, OPERAND);
        else if (!only_exports && (search->has_arrays || is_implicit(name)))
            follow(search, word, EXPANDED);
        else
            follow(search, (struct shell_range){word.start, word.start + name.size}, EXPANDED);
    }
}

/* Returns whether a plain name that starts at `at` may be a command's, and sets `word` to it. */
static bool find_command(const struct shell_text *text, size_t at, struct shell_range *word)
{
    *word = (struct shell_range){at, shell_text_name_end(text, at)};
    if (word->end == at)
        word->end += shell_text_has(text, at, "[[") ? 2 : 1;
    return shell_text_leads(text, at) && shell_text_among(text, at - 1, " \t\n;&|()`") &&
           shell_text_among(text, word->end, " \t\n<>(;&|)`");
}

static void note_setter(struct search *search, struct shell_range word)
{
    const struct shell_text *text = &search->text;
    search->sets_unseen |= shell_text_word_is(text, word, "read eval source . ");
    search->sets_named |= shell_text_word_is(text, word, "getopts mapfile readarray compgen ");
    bool is_printf = shell_text_word_is(text, word, "printf ");
    if ((is_printf || shell_text_word_is(text, word, "wait ")) &&
        shell_text_next_argument(text, &word)) {
        search->sets_unseen |= is_printf && shell_text_has(text, word.start, "-v");
        search->sets_named |= text->bytes[word.start] == '-' || starts_unknown(text, word);
    }
}

static void search_command(struct search *search, size_t at)
{
    static const struct {
        const char *names;
        command_search *search;
    } commands[] = {
        {"let ", search_let},
        {"[[ ", search_conditional},
        {"[ test ", search_test},
        {"printf ", search_printf},
        {"declare typeset local export readonly ", search_declaration},
        {"read unset wait getopts mapfile readarray compgen ", search_names},
    };
    const struct shell_text *text = &search->text;
    struct shell_range word;
    bool is_command = find_command(text, at, &word);
    bool may_be_expanded = text->expands_command && shell_text_among(text, at - 1, "=-+ ") &&
                           (text->bytes[at] != '[' || text->bytes[at - 1] == '=');
    for (size_t i = 0; (is_command || may_be_expanded) && i < ARRAY_LENGTH(commands); i++) {
        if (!shell_text_word_is(text, word, commands[i].names))
            continue;
        if (is_command && !text->about[word.end].quote)
            commands[i].search(search, word);
        else if (!is_command || text->doubtful) /* as in c=let; $c x={} */
            search->found.possible = true;
    }
}

/* Finds ${!name}, ${name[subscript]}, ${name:offset:length} and ${name@P}. */
static void search_parameter(struct search *search, size_t brace, enum use arithmetic)
{
    const struct shell_text *text = &search->text;
    size_t end = shell_text_closer(text, brace);
    bool prefixed = shell_text_among(text, brace + 1, "#!") && text->bytes[brace + 2] != ':';
    size_t start = brace + 1 + prefixed;
    size_t at = shell_text_name_end(text, start) + shell_text_among(text, start, "@*?$#!-");
    if (text->bytes[at] == '[') {
        struct shell_range subscript = {at, shell_text_closer(text, at)};
        follow(search, subscript, search->has_text_keys ? EVALUATED : arithmetic);
        at = subscript.end + 1;
    }
    if (text->bytes[at] == ':' && !shell_text_among(text, at + 1, "-=+?"))
        follow(search, (struct shell_range){at, end}, arithmetic);
    if (shell_text_has(text, brace, "{!") || shell_text_has(text, at, "@P"))
        search->found.possible = true;
}

/* Finds the subscripts of name[1]=, of name=([1]=) and of {name[1]}>. */
static void search_subscript(struct search *search, size_t bracket)
{
    const struct shell_text *text = &search->text;
    struct shell_range subscript = {bracket, shell_text_closer(text, bracket)};
    size_t start = name_start(text, bracket);
    bool assigns =
        shell_text_has(text, subscript.end, "]=") || shell_text_has(text, subscript.end, "]+=");
    bool redirects =
        shell_text_has(text, subscript.end, "]}>") || shell_text_has(text, subscript.end, "]}<");
    if ((assigns && shell_text_leads(text, start) &&
         shell_text_among(text, start - 1, " \t\n;&|()`")) ||
        (redirects && text->bytes[start - 1] == '{'))
        follow(search, subscript,
               text->about[bracket].quote || search->has_text_keys ? EVALUATED : OPERAND);
}

static void search_syntax(struct search *search, size_t at)
{
    const struct shell_text *text = &search->text;
    char quote = text->about[at].quote;
    bool bare = !quote || text->doubtful;
    bool expands = text->bytes[at - 1] == '$' && (quote != '\'' || text->doubtful);
    enum use arithmetic = quote == '\'' ? EVALUATED : OPERAND;
    if (shell_text_has(text, at, "((") && (expands || bare)) {
        struct shell_range inside = {at, shell_text_closer(text, at)};
        bool subshells = shell_text_closer(text, at + 1) + 1 != inside.end;
        follow(search, inside, subshells || quote ? EVALUATED : OPERAND);
    } else if (text->bytes[at] == '[' && expands) {
        follow(search, (struct shell_range){at, shell_text_closer(text, at)}, arithmetic);
    } else if (text->bytes[at] == '[' && bare) {
        search_subscript(search, at);
    } else if (text->bytes[at] == '{' && expands) {
        search_parameter(search, at, arithmetic);
    } else if (shell_text_has(text, at, ">&") && bare) { /* its word is expanded twice */
        struct shell_range word = {at, at + 2};
        if (shell_text_next_word(text, &word))
            follow(search, word, EXPANDED);
    }
}

static bool contains(const struct shell_text *text, const char *part)
{
    return span_search((struct span){text->bytes, text->size}, part) < text->size;
}

struct injection injection_of(struct span script)
{
    if (script.size > SEARCHED_SIZE_MAX)
        return (struct injection){.possible = true};
    struct search search = {.text = shell_text_read(script)};
    const struct shell_text *text = &search.text;
    struct shell_range word;
    for (size_t at = 1; at < text->size; at++)
        if (find_command(text, at, &word))
            note_setter(&search, word);
    search.has_arrays = search.sets_unseen || contains(text, "=(") || contains(text, "]=") ||
                        shell_text_mentions(text, "mapfile readarray coproc PIPESTATUS ");
    search.has_text_keys = contains(text, " -A");
    for (size_t at = 1; at < text->size; at++) {
        search_syntax(&search, at);
        search_command(&search, at);
    }
    for (struct span rest = span_of(evaluated_variables), name; span_split(&rest, ' ', &name);)
        follow_assignments(&search, name, EVALUATED);
    strmap_free(&search.followed);
    shell_text_free(&search.text);
    return search.found;
}

/* A prompt, as in ${name@P}, turns these octal escapes into $ and a backquote. */
static bool starts_substitution(struct span text)
{
    return text.data[0] == '`' ||
           (text.size >= 4 && text.data[0] == '\\' &&
            shell_text_is_listed((struct span){text.data + 1, 3}, "044 444 140 540 "));
}

/* The parts of a substitution need not be neighbours, or in one value: bash joins values, and may
 * remove quotes from between the parts before it evaluates them. */
void injection_add_value(struct injection_values *values, struct span value)
{
    bool in_number = false; /* such as 0x1f or 16#ff */
    for (size_t i = 0; i < value.size; i++) {
        char byte = value.data[i];
        bool is_letter = isalpha((unsigned char)byte) || byte == '_';
        in_number = isdigit((unsigned char)byte) ||
                    (in_number && (is_letter || byte == '#' || byte == '@'));
        bool both = starts_substitution(span_skip(value, i));
        bool doubled = i > 0 && value.data[i - 1] == byte;
        values->has_sigil |= both || byte == '$' || byte == '<' || byte == '>';
        values->has_bracket |= both || byte == '(' || byte == '{' || byte == '\\';
        values->has_assignment |= byte == '=' || (doubled && (byte == '+' || byte == '-'));
        if (is_letter && !in_number)
            values->with_names |= bit_of(values->count);
        if (!is_letter && !in_number)
            values->with_operators |= bit_of(values->count);
    }
    values->count++;
}

const char *injection_guard(struct injection evaluation, const struct injection_values *values)
{
    uint64_t operands = evaluation.arithmetic | (evaluation.digits & values->with_operators);
    if (values->has_assignment && (values->with_names & operands))
        return "echo 'falcon-submit: not run: the script does arithmetic on a value that is no "
               "number' >&2; exit 2; ";
    if (evaluation.possible && values->has_sigil && values->has_bracket)
        return "[ -z \"${BASH_VERSION-}\" ] || { echo 'falcon-submit: not run: the shell is bash, "
               "and could evaluate a command in a value' >&2; exit 2; }; ";
    return NULL;
}
