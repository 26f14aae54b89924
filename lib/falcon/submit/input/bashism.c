#include "falcon/submit/input/bashism.h"

#include <ctype.h>
#include <string.h>

#include "base/mem.h"
#include "falcon/submit/input/shell_text.h"

/* What is nested deeper, and all that follows it, is not searched. */
enum { DEPTH_MAX = 100, HERE_DOCUMENTS_MAX = 16 };

/* A shell parses a whole line before it runs any of it. So the guard has a line of its own, and
 * speaks before a syntax error can. */
#define ENTRY(name, variable, test)                                                                \
    {                                                                                              \
        name, variable, test,                                                                      \
            test " || { echo 'falcon-submit: not run: " name " needs bash, which /bin/sh is not; " \
                 "use --shell=bash' >&2; exit 2; }\n"                                              \
    }

/* BASH_VERSINFO is an array, so no other shell can have inherited it. */
#define BASHISM(name) ENTRY(name, NULL, "[ -n \"${BASH_VERSINFO-}\" ]")
#define VARIABLE(name) ENTRY("$" name, name, "[ -n \"${BASH_VERSINFO-}${" name "+set}\" ]")

#define FOUND(scan, name)                                                                          \
    do {                                                                                           \
        static const struct bashism bashism = BASHISM(name);                                       \
        note(scan, &bashism);                                                                      \
    } while (0)

static const struct bashism operators[] = {
    BASHISM("&>"), BASHISM("|&"), BASHISM(";&"), BASHISM("<<<"), BASHISM("<("), BASHISM(">("),
};

static const struct bashism builtins[] = {
    BASHISM("[["),      BASHISM("function"),  BASHISM("select"),  BASHISM("coproc"),
    BASHISM("source"),  BASHISM("declare"),   BASHISM("typeset"), BASHISM("let"),
    BASHISM("pushd"),   BASHISM("popd"),      BASHISM("shopt"),   BASHISM("disown"),
    BASHISM("mapfile"), BASHISM("readarray"), BASHISM("builtin"), BASHISM("compgen"),
};

/* Each name is a builtin and one of its options. */
static const struct bashism options[] = {
    BASHISM("echo -e"),  BASHISM("echo -E"),   BASHISM("read -a"),   BASHISM("read -d"),
    BASHISM("read -n"),  BASHISM("read -N"),   BASHISM("read -s"),   BASHISM("read -t"),
    BASHISM("read -u"),  BASHISM("printf -v"), BASHISM("export -f"), BASHISM("export -n"),
    BASHISM("wait -n"),  BASHISM("type -p"),   BASHISM("type -P"),   BASHISM("type -t"),
    BASHISM("local -a"), BASHISM("local -A"),  BASHISM("local -i"),  BASHISM("local -n"),
    BASHISM("local -r"), BASHISM("exec -a"),
};

static const struct bashism variables[] = {
    VARIABLE("RANDOM"),       VARIABLE("SRANDOM"),       VARIABLE("SECONDS"), VARIABLE("BASHPID"),
    VARIABLE("EPOCHSECONDS"), VARIABLE("EPOCHREALTIME"), VARIABLE("UID"),     VARIABLE("EUID"),
    VARIABLE("PIPESTATUS"),   VARIABLE("HOSTNAME"),      VARIABLE("OSTYPE"),  VARIABLE("HOSTTYPE"),
};

static const char word_enders[] = " \t\n;&|()<>";

struct here_document {
    struct span delimiter; /* as it is written, with any quotes */
    bool strips_tabs;
};

struct scan {
    struct span script;
    size_t at;
    unsigned depth;
    bool in_backquotes;
    struct here_document pending[HERE_DOCUMENTS_MAX]; /* they start after the next newline */
    size_t pending_count;
    const struct bashism *found;
    bool *descriptors; /* if they are wanted, the scan goes on after a bashism */
    uint32_t used;     /* a bit for each of `variables` */
    uint32_t assigned; /* likewise */
    uint32_t called;   /* a bit for each of `builtins` */
    uint32_t defined;  /* likewise, for those that the script makes a function of */
};

/* The state of a list of commands. */
struct command {
    struct span name; /* empty until the command has one */
    struct span previous;
    size_t arguments;
    bool past_options;
    bool in_patterns; /* of a `case` */
};

static void note(struct scan *scan, const struct bashism *bashism)
{
    if (!scan->found)
        scan->found = bashism;
}

static struct span rest_of(const struct scan *scan)
{
    return span_skip(scan->script, scan->at);
}

/* Returns 0 past the end. */
static char peek(const struct scan *scan, size_t ahead)
{
    return scan->at + ahead < scan->script.size ? scan->script.data[scan->at + ahead] : '\0';
}

static bool is_among(char byte, const char *set)
{
    return byte && strchr(set, byte);
}

static bool take(struct scan *scan, const char *text)
{
    bool is_next = span_starts_with(rest_of(scan), text);
    scan->at += is_next ? strlen(text) : 0;
    return is_next;
}

static bool goes_on(const struct scan *scan)
{
    return (!scan->found || scan->descriptors) && scan->at < scan->script.size;
}

static bool is_name_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_';
}

static size_t name_size(struct span text)
{
    size_t size = 0;
    while (size < text.size && is_name_byte(text.data[size]))
        size++;
    return size;
}

static size_t count_among(struct span text, const char *set)
{
    size_t size = 0;
    while (size < text.size && is_among(text.data[size], set))
        size++;
    return size;
}

static struct span take_name(struct scan *scan)
{
    struct span name = {rest_of(scan).data, name_size(rest_of(scan))};
    scan->at += name.size;
    return name;
}

static uint32_t variable_bit(struct span name)
{
    for (size_t i = 0; i < ARRAY_LENGTH(variables); i++)
        if (span_is(name, variables[i].variable))
            return 1U << i;
    return 0;
}

static uint32_t builtin_bit(struct span name)
{
    for (size_t i = 0; i < ARRAY_LENGTH(builtins); i++)
        if (span_is(name, builtins[i].name))
            return 1U << i;
    return 0;
}

static void scan_commands(struct scan *scan, char closer);
static void scan_piece(struct scan *scan, bool is_quoted);

/* Takes a name or a number in arithmetic. */
static void take_operand(struct scan *scan)
{
    uint32_t bit = variable_bit(take_name(scan));
    size_t blanks = count_among(rest_of(scan), " \t");
    bool assigns = peek(scan, blanks) == '=' && peek(scan, blanks + 1) != '=';
    *(assigns ? &scan->assigned : &scan->used) |= bit;
}

/* Takes the text after the (( of $((, and its end. */
static void scan_arithmetic(struct scan *scan)
{
    for (size_t open = 2; open && goes_on(scan);) {
        char byte = peek(scan, 0);
        bool is_doubled = is_among(byte, "+-") && peek(scan, 1) == byte;
        char before = scan->script.data[scan->at - 1];
        if (is_doubled && is_name_byte(before) != is_name_byte(peek(scan, 2)) &&
            !isdigit((unsigned char)peek(scan, 2)) && !is_among(peek(scan, 2), "$({"))
            FOUND(scan, "++ or --");
        if (take(scan, "**"))
            FOUND(scan, "**");
        open += (size_t)((byte == '(') - (byte == ')'));
        if (is_name_byte(byte))
            take_operand(scan);
        else
            scan_piece(scan, true);
    }
}

/* Takes the text after ${, and its end. */
static void scan_parameter(struct scan *scan, bool is_quoted)
{
    if (peek(scan, 0) == '!' && is_name_byte(peek(scan, 1)))
        FOUND(scan, "${!NAME}");
    take(scan, "#");
    struct span name = take_name(scan);
    scan->at += !name.size && is_among(peek(scan, 0), "@*");
    char form = peek(scan, 0);
    bool has_default = is_among(peek(scan, form == ':'), "-=+?");
    if (form == '[')
        FOUND(scan, "an array");
    else if (form == '/')
        FOUND(scan, "${NAME/OLD/NEW}");
    else if (form == ':' && !has_default)
        FOUND(scan, "${NAME:OFFSET}");
    else if (is_among(form, "^,@"))
        FOUND(scan, "${NAME^^} or its like");
    *(has_default ? &scan->assigned : &scan->used) |= variable_bit(name);
    while (goes_on(scan) && !take(scan, "}"))
        scan_piece(scan, is_quoted && peek(scan, 0) != '"');
}

/* Takes the text after $', and its end. */
static void skip_ansi_quotation(struct scan *scan)
{
    while (goes_on(scan) && !take(scan, "'"))
        scan->at += peek(scan, 0) == '\\' ? 2 : 1;
}

/* Takes the text after a $. */
static void scan_expansion(struct scan *scan, bool is_quoted)
{
    if (take(scan, "((")) {
        scan_arithmetic(scan);
    } else if (take(scan, "(")) {
        scan->at += count_among(rest_of(scan), " ");
        struct span inside = rest_of(scan);
        if (take(scan, "<")) {
            scan->at += count_among(rest_of(scan), " ");
            while (goes_on(scan) && !is_among(peek(scan, 0), word_enders))
                scan_piece(scan, false);
            if (peek(scan, count_among(rest_of(scan), " ")) == ')' &&
                rest_of(scan).data > inside.data + 1)
                FOUND(scan, "$(<FILE)");
        }
        scan_commands(scan, ')');
    } else if (take(scan, "{")) {
        scan_parameter(scan, is_quoted);
    } else if (take(scan, "[")) {
        FOUND(scan, "$[ ]");
        while (goes_on(scan) && !take(scan, "]"))
            scan_piece(scan, true);
    } else if (!is_quoted && is_among(peek(scan, 0), "'\"")) {
        FOUND(scan, "a $ before a quote");
        if (take(scan, "'"))
            skip_ansi_quotation(scan);
    } else if (!take(scan, "$")) {
        scan->used |= variable_bit(take_name(scan));
    }
}

/* Takes one byte, or a whole quotation or expansion. */
static void scan_piece(struct scan *scan, bool is_quoted)
{
    char byte = peek(scan, 0);
    scan->at++;
    if (++scan->depth > DEPTH_MAX) {
        scan->at = scan->script.size;
    } else if (byte == '\\') {
        scan->at++;
    } else if (byte == '$') {
        scan_expansion(scan, is_quoted);
    } else if (byte == '`') {
        scan->in_backquotes = true;
        scan_commands(scan, '`');
        scan->in_backquotes = false;
    } else if (byte == '\'' && !is_quoted) {
        scan->at += span_find(rest_of(scan), '\'') + 1;
    } else if (byte == '"' && !is_quoted) {
        while (goes_on(scan) && !take(scan, "\""))
            scan_piece(scan, true);
    }
    scan->depth--;
    scan->at = scan->at < scan->script.size ? scan->at : scan->script.size;
}

/* Whether the text after a { is a sequence, such as 1..5}, a..e} or {1}..{2}} with values. */
static bool is_sequence(struct span text)
{
    static const char number[] = "-0123456789";
    if (text.size > 4 && isalpha((unsigned char)text.data[0]) &&
        isalpha((unsigned char)text.data[3]))
        return span_starts_with(span_skip(text, 1), "..") && is_among(text.data[4], "}.");
    size_t first = count_among(text, span_starts_with(text, "{") ? "{}0123456789" : number);
    text = span_skip(text, first);
    return first && span_starts_with(text, "..") && count_among(span_skip(text, 2), "{-0123456789");
}

/* What has a meaning in a word, by its place. */
enum { HAS_BRACES = 1, HAS_PATTERNS = 2, IS_EXPRESSION = 4 };

/* Call it with the word that has just been taken. An escaped newline does not end the digits. */
static void mark_descriptor(const struct scan *scan, struct span word)
{
    if (scan->descriptors && is_among(peek(scan, 0), "<>") &&
        count_among(word, "0123456789\\\n") == word.size)
        memset(scan->descriptors + scan->at - word.size, true, word.size);
}

/* Takes a bracket, and all up to the one that matches it. No operator or comment starts there. */
static void scan_bracketed(struct scan *scan, char opener, char closer)
{
    size_t open = 0;
    do {
        open += (size_t)((peek(scan, 0) == opener) - (peek(scan, 0) == closer));
        scan_piece(scan, false);
    } while (open && goes_on(scan));
}

/* Takes the start of a word that bash reads by other rules: an array's element that is assigned to,
 * as in a[1<<1]=2 and a=([1<<1]=2), or the regular expression after =~. */
static void scan_bash_word(struct scan *scan, bool is_expression)
{
    while (is_expression && goes_on(scan) && !is_among(peek(scan, 0), " \t\n;&<>)`")) {
        if (peek(scan, 0) == '(')
            scan_bracketed(scan, '(', ')');
        else
            scan_piece(scan, false);
    }
    size_t name = name_size(rest_of(scan));
    if (peek(scan, name) != '[' || (!name && is_among(peek(scan, 1), " \t[")))
        return;
    struct span line = {rest_of(scan).data, span_find(rest_of(scan), '\n')};
    if (span_search(line, "]=") < line.size || span_search(line, "]+=") < line.size) {
        scan->at += name;
        scan_bracketed(scan, '[', ']');
    }
}

static struct span scan_word(struct scan *scan, unsigned meaning)
{
    size_t start = scan->at;
    if (scan->descriptors)
        scan_bash_word(scan, meaning & IS_EXPRESSION);
    size_t braces = 0;
    bool has_comma = false;
    while (goes_on(scan) && !is_among(peek(scan, 0), word_enders) &&
           !(scan->in_backquotes && peek(scan, 0) == '`')) {
        char byte = peek(scan, 0);
        has_comma |= braces && byte == ',';
        if ((meaning & HAS_BRACES) && ((byte == '}' && has_comma) ||
                                       (byte == '{' && is_sequence(span_skip(rest_of(scan), 1)))))
            FOUND(scan, "{a,b} or {1..5} outside quotes");
        if ((meaning & HAS_PATTERNS) && byte == '[' && peek(scan, 1) == '^')
            FOUND(scan, "[^ outside quotes");
        braces += byte == '{';
        braces -= braces && byte == '}';
        scan_piece(scan, false);
        if (scan->descriptors && is_among(byte, "?*+@") && peek(scan, 0) == '(')
            scan_bracketed(scan, '(', ')'); /* an extended pattern */
    }
    return (struct span){scan->script.data + start, scan->at - start};
}

static bool ends_here_document(struct span line, struct here_document document)
{
    line = span_skip(line, document.strips_tabs ? count_among(line, "\t") : 0);
    size_t at = 0;
    for (size_t i = 0; i < document.delimiter.size; i++) {
        char byte = document.delimiter.data[i];
        if (!is_among(byte, "'\"\\") && (at == line.size || line.data[at++] != byte))
            return false;
    }
    return at == line.size;
}

/* Only expansions count in a here-document, and none does if its delimiter has quotes. */
static void scan_here_document(struct scan *scan, struct here_document document)
{
    bool is_literal = false;
    for (size_t i = 0; i < document.delimiter.size; i++)
        is_literal |= is_among(document.delimiter.data[i], "'\"\\");
    for (bool is_last = false; !is_last && goes_on(scan); take(scan, "\n")) {
        struct span line = {rest_of(scan).data, span_find(rest_of(scan), '\n')};
        size_t end = scan->at + line.size;
        is_last = ends_here_document(line, document);
        scan->at = is_last || is_literal ? end : scan->at;
        while (goes_on(scan) && scan->at < end)
            scan_piece(scan, true);
    }
}

static void scan_here_documents(struct scan *scan)
{
    size_t count = scan->pending_count;
    scan->pending_count = 0;
    for (size_t i = 0; i < count; i++)
        scan_here_document(scan, scan->pending[i]);
}

static void scan_redirection(struct scan *scan)
{
    bool is_string = take(scan, "<<<");
    bool strips_tabs = !is_string && take(scan, "<<-");
    bool is_here = strips_tabs || (!is_string && take(scan, "<<"));
    bool duplicates = !is_here && take(scan, ">&");
    if (!is_string && !is_here && !duplicates)
        scan->at += 1 + is_among(peek(scan, 1), ">&|");
    scan->at += count_among(rest_of(scan), " \t");
    struct span word = scan_word(scan, is_here ? 0 : HAS_BRACES);
    mark_descriptor(scan, word);
    struct span plain = span_skip(word, count_among(word, "'\""));
    bool may_be_number = count_among(plain, "$`");
    if (span_starts_with(plain, "{")) /* a replacement string */
        plain = span_skip(plain, span_find(plain, '}') + 1);
    may_be_number |= count_among(plain, "-0123456789'\"") == plain.size;
    if (duplicates && !may_be_number)
        FOUND(scan, ">&FILE");
    if (is_here && scan->pending_count == HERE_DOCUMENTS_MAX)
        scan->at = scan->script.size;
    else if (is_here)
        scan->pending[scan->pending_count++] = (struct here_document){word, strips_tabs};
}

/* Whether the (( that comes next ends with )). If not, bash too takes it as two subshells. */
static bool starts_arithmetic(const struct scan *scan)
{
    enum { LOOK_AHEAD_MAX = 1000 };
    size_t open = 1;
    size_t ahead = 2;
    for (; open && ahead < LOOK_AHEAD_MAX && peek(scan, ahead); ahead++)
        open += (size_t)((peek(scan, ahead) == '(') - (peek(scan, ahead) == ')'));
    return peek(scan, 1) == '(' && !open && peek(scan, ahead) == ')';
}

static void check_option(struct scan *scan, struct command *command, struct span word)
{
    bool is_echo = span_is(command->name, "echo");
    command->past_options |= !span_starts_with(word, "-") || span_is(word, "--") ||
                             (is_echo && count_among(span_skip(word, 1), "neE") + 1 < word.size);
    for (size_t i = 0; !command->past_options && i < ARRAY_LENGTH(options); i++) {
        struct span name = span_of(options[i].name);
        if (span_equal(command->name, (struct span){name.data, name.size - 3}) &&
            span_find(word, name.data[name.size - 1]) < word.size)
            note(scan, &options[i]);
    }
}

static void check_argument(struct scan *scan, struct command *command, struct span word)
{
    struct span name = command->name;
    bool is_first = command->arguments++ == 0;
    bool is_operand = shell_text_is_listed(command->previous, "= != -n -z ");
    bool is_test = shell_text_is_listed(name, "[ test ");
    check_option(scan, command, word);
    if (is_test && !is_first && !is_operand && span_is(word, "=="))
        FOUND(scan, "== in a test");
    if (is_test && (is_first || span_is(command->previous, "!")) && span_is(word, "-v"))
        FOUND(scan, "-v in a test");
    if (span_is(name, "trap") && !is_first && shell_text_is_listed(word, "ERR DEBUG RETURN "))
        FOUND(scan, "a trap for ERR, DEBUG or RETURN");
    if (span_is(name, "printf") && is_first && span_search(word, "%q") < word.size &&
        span_search(word, "%%q") == word.size)
        FOUND(scan, "printf %q");
    if (shell_text_is_listed(name, "for read getopts export local readonly "))
        scan->assigned |= variable_bit((struct span){word.data, name_size(word)});
    if (span_is(name, "case") && command->arguments == 2)
        command->in_patterns = true;
    if (span_is(name, "for") && command->arguments == 2 && span_is(word, "do"))
        *command = (struct command){0};
}

/* Returns whether the word that comes next assigns to a variable. */
static bool check_assignment(struct scan *scan)
{
    struct span name = {rest_of(scan).data, name_size(rest_of(scan))};
    struct span after = span_skip(rest_of(scan), name.size);
    if (!name.size || isdigit((unsigned char)name.data[0]))
        return false;
    if (span_starts_with(after, "+="))
        FOUND(scan, "NAME+=");
    size_t subscript = span_starts_with(after, "[") ? 1 : 0;
    while (subscript && subscript < after.size && !is_among(after.data[subscript], "] \n"))
        subscript++;
    if (span_starts_with(after, "=(") || span_starts_with(span_skip(after, subscript), "]="))
        FOUND(scan, "an array");
    bool assigns = span_starts_with(after, "=");
    scan->assigned |= assigns ? variable_bit(name) : 0;
    return assigns;
}

/* A bracket expression that is given to grep or its like is seldom meant to match files. */
static unsigned meaning_in(const struct command *command)
{
    if (command->in_patterns)
        return HAS_PATTERNS;
    if (span_is(command->name, "case"))
        return 0;
    bool takes_expressions = shell_text_is_listed(command->name, "grep egrep sed awk perl tr ");
    return HAS_BRACES | (takes_expressions ? 0 : HAS_PATTERNS) |
           (span_is(command->previous, "=~") ? IS_EXPRESSION : 0);
}

static void take_word(struct scan *scan, struct command *command)
{
    static const char before_commands[] = "! { } if then elif else fi while until do done esac ";
    bool may_assign = !command->name.size || shell_text_is_listed(command->name, "local ");
    bool assigns = may_assign && !command->in_patterns && check_assignment(scan);
    struct span word = scan_word(scan, assigns ? 0 : meaning_in(command));
    mark_descriptor(scan, word);
    if (is_among(peek(scan, 0), "<>") && count_among(word, "0123456789") == word.size) {
        if (word.size > 1)
            FOUND(scan, "a descriptor above 9");
    } else if (command->in_patterns) {
        if (span_is(word, "esac"))
            *command = (struct command){0};
    } else if (command->name.size) {
        check_argument(scan, command, word);
        command->previous = word;
    } else if (!assigns && !shell_text_is_listed(word, before_commands)) {
        bool defines =
            peek(scan, count_among(rest_of(scan), " ")) == '(' &&
            span_starts_with(span_skip(rest_of(scan), count_among(rest_of(scan), " (")), ")");
        *(defines ? &scan->defined : &scan->called) |= builtin_bit(word);
        command->name = word;
    }
}

/* Takes an operator, and returns false if it is the ) that ends this list. */
static bool take_operator(struct scan *scan, struct command *command)
{
    char byte = peek(scan, 0);
    for (size_t i = 0; i < ARRAY_LENGTH(operators); i++)
        if (span_starts_with(rest_of(scan), operators[i].name))
            note(scan, &operators[i]);
    if (is_among(byte, "<>")) {
        scan_redirection(scan);
        return true;
    }
    if (byte == '(' && !command->in_patterns && starts_arithmetic(scan)) {
        FOUND(scan, "(( ))");
        take(scan, "((");
        scan_arithmetic(scan);
        return true;
    }
    bool ends_branch = span_starts_with(rest_of(scan), ";;");
    scan->at += span_starts_with(rest_of(scan), "&&") ? 2 : 1;
    if (byte == '\n')
        scan_here_documents(scan);
    if (command->in_patterns) {
        *command = (struct command){.in_patterns = byte != ')'};
        return true;
    }
    if (byte == '(')
        scan_commands(scan, ')');
    *command = (struct command){.in_patterns = ends_branch};
    return byte != ')';
}

/* Takes commands and then `closer`, which is 0 for the end of the script. */
static void scan_commands(struct scan *scan, char closer)
{
    if (++scan->depth > DEPTH_MAX)
        scan->at = scan->script.size;
    struct command command = {0};
    for (bool is_open = true; is_open && goes_on(scan);) {
        char byte = peek(scan, 0);
        if (byte == '`' && scan->in_backquotes) {
            scan->at += closer == '`';
            is_open = false;
        } else if (byte == '#') {
            while (goes_on(scan) && !is_among(peek(scan, 0), scan->in_backquotes ? "\n`" : "\n"))
                scan->at++;
        } else if (take(scan, " ") || take(scan, "\t") || take(scan, "\\\n")) {
            continue;
        } else if (is_among(byte, word_enders) &&
                   !(byte == '(' && scan->descriptors && (meaning_in(&command) & IS_EXPRESSION))) {
            is_open = take_operator(scan, &command) || closer != ')';
        } else {
            take_word(scan, &command);
        }
    }
    scan->depth--;
}

const struct bashism *bashism_find(struct span script)
{
    if (span_search(script, "BASH_VERSION") < script.size)
        return NULL;
    struct scan scan = {.script = script};
    scan_commands(&scan, '\0');
    uint32_t missing = scan.called & ~scan.defined;
    uint32_t unset = scan.used & ~scan.assigned;
    if (missing)
        return &builtins[__builtin_ctz(missing)];
    return scan.found || !unset ? scan.found : &variables[__builtin_ctz(unset)];
}

bool *bashism_mark_descriptors(struct span script)
{
    struct scan scan = {.script = script, .descriptors = mem_array(bool, script.size + 1)};
    scan_commands(&scan, '\0');
    return scan.descriptors;
}
