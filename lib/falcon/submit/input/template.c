#include "falcon/submit/input/template.h"

#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "falcon/submit/input/bashism.h"
#include "falcon/submit/input/script_words.h"
#include "falcon/submit/input/template_pieces.h"

/* Upper bounds in bytes, for the size of a batch's command. */
enum {
    ARGUMENT_BYTES = 1 + sizeof(char *), /* its NUL and its pointer */
    NUMBER_BYTES = 20,
    QUOTES_BYTES = 4,
    VARIABLE_BYTES = 56,       /* a value's assignment and the reference to it */
    SCRIPT_START_BYTES = 1024, /* the shell's path and the guards */
};

static bool parse_string(const struct template_options *options, const char *word, const char *at,
                         const struct cells *names, struct replacement *found)
{
    return replacement_parse(word, at, names, found) &&
           !(options->has_first_syntax && replacement_is_newer(found));
}

static bool find_string(const struct template_options *options, const struct cells *names,
                        struct replacement *found)
{
    for (size_t i = 0; i < options->word_count && !options->no_replace; i++)
        for (const char *at = options->words[i]; *at; at++)
            if (parse_string(options, options->words[i], at, names, found) &&
                (!names || found->is_named))
                return true;
    return false;
}

bool template_wants_values(const struct template_options *options)
{
    struct replacement found;
    return find_string(options, NULL, &found);
}

struct span template_find_name(const struct template_options *options, const struct cells *names)
{
    struct replacement found;
    return find_string(options, names, &found) ? found.text : span_of("");
}

static void add(struct template *template, struct template_piece piece)
{
    *mem_append(template->pieces, template->piece_count) = piece;
}

/* Adds the word at `index`. It starts and ends with a piece of text, which may be empty. */
static bool add_word(struct template *template, const struct template_options *options,
                     size_t index, const struct cells *names, struct error *error)
{
    char *const *words = options->words + index;
    const char *text = words[0];
    if (template->piece_count)
        add(template, (struct template_piece){.kind = TEMPLATE_END_OF_WORD, .text = span_of(" ")});
    for (const char *at = text; !options->no_replace && *at;) {
        struct replacement found;
        if (parse_string(options, words[0], at, names, &found)) {
            add(template, (struct template_piece){.text = {text, (size_t)(at - text)}});
            add(template, (struct template_piece){
                              .kind = TEMPLATE_STRING, .text = found.text, .string = found});
            text = at += found.text.size;
        } else if (options->has_first_syntax ||
                   replacement_check_text(words, options->word_count - index, at, names, error)) {
            at++;
        } else {
            return false;
        }
    }
    add(template, (struct template_piece){.text = span_of(text)});
    return true;
}

static bool add_words(struct template *template, const struct template_options *options,
                      struct template_values values, struct error *error)
{
    for (size_t i = 0; i < options->word_count; i++)
        if (!add_word(template, options, i, values.names, error))
            return false;
    bool appends = values.count || values.is_variable;
    for (size_t i = 0; i < template->piece_count; i++)
        appends = appends && template->pieces[i].kind != TEMPLATE_STRING;
    const struct template_options all_values = {.words = (char *[]){"{}"}, .word_count = 1};
    return !appends || add_word(template, &all_values, 0, NULL, error);
}

static bool check_positions(const struct template *template, size_t count, struct error *error)
{
    for (size_t i = 0; i < template->piece_count; i++) {
        const struct template_piece *piece = &template->pieces[i];
        if (template_piece_is_all_values(piece) && !count)
            return error_input(error,
                               "%.*s asks for a value, and there is none; {#} is the task's number",
                               SPAN_BRIEF(piece->text));
        if ((size_t)abs(piece->string.position) > count)
            return error_input(
                error, "%.*s asks for source %d, of %zu; use --no-replace if it is plain text",
                SPAN_BRIEF(piece->text), abs(piece->string.position), count);
    }
    return true;
}

/* Returns the text after a replacement string, which is always a piece of text. The end of a word
 * counts as a space. */
static struct span text_after(const struct template *template, size_t i)
{
    struct span text = template->pieces[i + 1].text;
    bool ends_word =
        i + 2 == template->piece_count || template->pieces[i + 2].kind == TEMPLATE_END_OF_WORD;
    return text.size == 0 && ends_word ? span_of(" ") : text;
}

static bool find_places(struct template *template, struct error *error)
{
    struct quoting quoting = {0};
    for (size_t i = 0; i < template->piece_count; i++) {
        struct template_piece *piece = &template->pieces[i];
        if (template_piece_is_value(piece) && quoting_hazard(&quoting))
            return error_input(error,
                               "%.*s cannot be put %s; start the script with v=%.*s; and "
                               "use \"$v\" there",
                               SPAN_BRIEF(piece->text), quoting_hazard(&quoting),
                               SPAN_BRIEF(piece->text));
        if (piece->kind == TEMPLATE_STRING)
            piece->place = quoting_pass_value(&quoting, text_after(template, i));
        else
            quoting_follow(&quoting, piece->text);
    }
    return true;
}

/* A value is quoted, and so is no descriptor. But where their number varies, one may be missing. */
static void find_descriptors(struct template *template, struct template_values values)
{
    AUTO(buf_free) struct buf script = {0};
    AUTO_FREE size_t *starts = mem_array(size_t, template->piece_count);
    for (size_t i = 0; i < template->piece_count; i++) {
        const struct template_piece *piece = &template->pieces[i];
        starts[i] = script.size;
        if (piece->kind == TEMPLATE_STRING)
            buf_add_byte(&script,
                         template_piece_is_value(piece) && !values.is_variable ? 'x' : '1');
        else
            buf_add(&script, piece->text);
    }
    AUTO_FREE bool *marks = bashism_mark_descriptors(buf_span(&script));
    for (size_t i = 0; i < template->piece_count; i++) {
        struct template_piece *piece = &template->pieces[i];
        size_t at = starts[i];
        piece->in_descriptor =
            piece->kind == TEMPLATE_STRING && marks[at] &&
            (!template_piece_is_value(piece) || marks[at + 1] || (at && marks[at - 1]));
    }
}

/* Values within quotes stay one word, unless the word is repeated. */
static bool check_single_places(const struct template *template, bool repeats_words,
                                struct error *error)
{
    AUTO(buf_free) struct buf script = {0};
    for (size_t i = 0; i < template->piece_count; i++) {
        const struct template_piece *piece = &template->pieces[i];
        bool gives_words =
            template_piece_is_all_values(piece) && (repeats_words || !piece->place.quote);
        if (piece->kind == TEMPLATE_STRING)
            buf_add_byte(&script, gives_words ? '\0' : 'x');
        else
            buf_add(&script, piece->text);
    }
    size_t count = 0;
    AUTO_FREE struct script_word *words = script_words_find(buf_span(&script), &count);
    for (size_t i = 0; i < count; i++) {
        const char *place = script_words_single_place(buf_span(&script), words[i]);
        if (place)
            return error_input(
                error,
                "{} may be several values here, and %s takes one; use a position such as {1}, {#} "
                "for a name of the task's own, or set -- {}; and \"$@\"",
                place);
    }
    return true;
}

/* Marks the pieces from `first` up to `end` as a word to repeat, if they hold every value. */
static void mark_repeated(struct template *template, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++)
        if (template_piece_is_all_values(&template->pieces[i]))
            template->pieces[first].repeated = end - first;
}

static void mark_repeated_arguments(struct template *template)
{
    for (size_t first = 0, end = 0; first < template->piece_count; first = ++end) {
        while (end < template->piece_count && template->pieces[end].kind != TEMPLATE_END_OF_WORD)
            end++;
        mark_repeated(template, first, end);
    }
}

/* Cuts the text into pieces of one byte. Appends a byte for each piece to `script`. */
static void split_into_bytes(struct template *template, struct buf *script)
{
    AUTO_FREE struct template_piece *pieces = template->pieces;
    size_t count = template->piece_count;
    template->pieces = mem_grow(NULL, 0, sizeof *pieces);
    template->piece_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (pieces[i].kind == TEMPLATE_STRING) {
            add(template, pieces[i]);
            buf_add_byte(script, template_piece_is_all_values(&pieces[i]) ? '\0' : 'x');
            continue;
        }
        for (size_t at = 0; at < pieces[i].text.size; at++)
            add(template, (struct template_piece){.text = {pieces[i].text.data + at, 1}});
        buf_add(script, pieces[i].text);
    }
}

/* Intricate syntax after a value comes before the next copy of that value, so it too must be passed
 * in a variable. */
static void mark_repeated_script_words(struct template *template)
{
    AUTO(buf_free) struct buf script = {0};
    split_into_bytes(template, &script);
    size_t count = 0;
    AUTO_FREE struct script_word *words = script_words_find(buf_span(&script), &count);
    bool is_intricate = false;
    for (size_t i = 0; i < count; i++) {
        mark_repeated(template, words[i].start, words[i].end);
        for (size_t at = words[i].start;
             words[i].is_intricate && !is_intricate && at < template->piece_count; at++)
            template->pieces[at].place.by_variable = true;
        is_intricate |= words[i].is_intricate;
    }
}

/* Appends the pieces to `script` as injection_of() takes them, with `count` values for {}. */
static void write_outline(const struct template_piece *pieces, size_t piece_count, size_t count,
                          struct buf *script)
{
    for (const struct template_piece *piece = pieces; piece < pieces + piece_count; piece++) {
        if (!template_piece_is_value(piece)) {
            buf_add(script, piece->kind == TEMPLATE_STRING ? span_of("1") : piece->text);
            continue;
        }
        buf_add_byte(script, '\0');
        for (size_t i = 1; !piece->string.position && i < count; i++)
            buf_add(script, (struct span){" \0", 2});
    }
}

/* Where the number of values varies, a few stand for any number. A value's place in the script is
 * then unknown, so what may happen to one is assumed for all. */
static struct injection find_evaluation(const struct template *template,
                                        struct template_values values)
{
    size_t count = values.is_variable ? 3 : values.count;
    AUTO(buf_free) struct buf script = {0};
    for (size_t i = 0; i < template->piece_count; i += MAX(template->pieces[i].repeated, 1)) {
        const struct template_piece *piece = &template->pieces[i];
        if (!piece->repeated)
            write_outline(piece, 1, count, &script);
        for (size_t copy = 0; piece->repeated && copy < count; copy++) {
            buf_add_text(&script, copy ? " " : "");
            write_outline(piece, piece->repeated, 1, &script);
        }
    }
    struct injection found = injection_of(buf_span(&script));
    if (values.is_variable && template->demands.takes_all) {
        found.arithmetic = found.arithmetic ? UINT64_MAX : 0;
        found.digits = found.digits ? UINT64_MAX : 0;
    }
    return found;
}

static void note_string(struct template_demands *demands, const struct template_piece *piece)
{
    size_t position = (size_t)abs(piece->string.position);
    demands->takes_all |= template_piece_is_all_values(piece);
    demands->takes_slot |= piece->string.kind == REPLACEMENT_SLOT;
    if (piece->string.is_named)
        demands->name_text = piece->text;
    if (position > demands->position_max) {
        demands->position_max = position;
        demands->position_text = piece->text;
    }
}

/* Any value may be the one at a position, so each is charged for those too. */
static void find_demands(struct template *template)
{
    struct template_demands *demands = &template->demands;
    demands->is_script = template->shell;
    demands->fixed_bytes = template->shell ? SCRIPT_START_BYTES : 2 * ARGUMENT_BYTES;
    for (size_t i = 0, repeated_end = 0; i < template->piece_count; i++) {
        const struct template_piece *piece = &template->pieces[i];
        uint64_t bytes = piece->kind == TEMPLATE_TEXT     ? piece->text.size
                         : piece->kind == TEMPLATE_STRING ? NUMBER_BYTES
                                                          : ARGUMENT_BYTES;
        repeated_end = MAX(repeated_end, i + piece->repeated);
        if (piece->kind == TEMPLATE_STRING)
            note_string(demands, piece);
        if (template_piece_is_value(piece)) {
            template->uses++;
            template->bytes_each += ARGUMENT_BYTES;
            if (template->quote_values)
                template->bytes_each += piece->place.by_variable ? VARIABLE_BYTES : QUOTES_BYTES;
        } else {
            *(i < repeated_end ? &template->bytes_each : &demands->fixed_bytes) += bytes;
        }
    }
}

struct template *template_create(const struct template_options *options,
                                 struct template_values values, struct error *error)
{
    struct template *template = mem_new(struct template);
    template->shell = options->shell;
    template->quote_values = options->shell && options->word_count > 0;
    if (!add_words(template, options, values, error) ||
        (!values.is_variable && !check_positions(template, values.count, error)) ||
        (template->quote_values && !find_places(template, error)) ||
        (template->quote_values && values.may_be_several && !options->has_first_syntax &&
         !check_single_places(template, values.repeats_words, error))) {
        template_destroy(template);
        return NULL;
    }
    if (template->quote_values && !options->has_first_syntax)
        find_descriptors(template, values);
    if (values.repeats_words && template->quote_values)
        mark_repeated_script_words(template);
    else if (values.repeats_words)
        mark_repeated_arguments(template);
    find_demands(template);
    if (template->quote_values)
        template->evaluation = find_evaluation(template, values);
    return template;
}

void template_destroy(struct template *template)
{
    if (!template)
        return;
    free(template->pieces);
    free(template);
}

struct template_demands template_demands(const struct template *template)
{
    return template->demands;
}

/* {//} makes a dot of an empty value, and a quote takes four bytes in a script. */
uint64_t template_bytes_for(const struct template *template, struct span value)
{
    uint64_t size = MAX(value.size, 1);
    for (size_t i = 0; template->quote_values && i < value.size; i++)
        size += value.data[i] == '\'' ? 3 : 0;
    return template->uses * size + template->bytes_each;
}
