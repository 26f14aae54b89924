#include "falcon/submit/input/template.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "base/mem.h"
#include "base/words.h"
#include "falcon/falcon.h"
#include "falcon/submit/input/injection.h"
#include "falcon/submit/input/quoting.h"

enum { COMMAND_SIZE_MAX = 8 << 20, SOURCE_DIGITS_MAX = 4 };

typedef struct span modifier(struct span value);

struct piece {
    enum { TEXT, END_OF_WORD, SEQ, VALUE } kind;
    struct span text;
    size_t source; /* from 1, or 0 for all */
    modifier *modify;
    struct quoting_place place; /* in a script */
};

struct template
{
    struct piece *pieces;
    size_t piece_count;
    size_t source_count;
    bool shell;
    bool quote_values;
    struct injection evaluation;
};

static struct span whole(struct span value)
{
    return value;
}

static struct span base_name(struct span value)
{
    size_t slash = span_find_last(value, '/');
    return slash < value.size ? span_skip(value, slash + 1) : value;
}

static struct span without_extension(struct span value)
{
    struct span base = base_name(value);
    return (struct span){value.data, value.size - (base.size - span_find_last(base, '.'))};
}

static struct span bare_base_name(struct span value)
{
    return without_extension(base_name(value));
}

static struct span without_final_slashes(struct span value)
{
    while (value.size > 1 && value.data[value.size - 1] == '/')
        value.size--;
    return value;
}

static struct span directory_name(struct span value)
{
    value = without_final_slashes(value);
    value.size -= base_name(value).size;
    return value.size ? without_final_slashes(value) : span_of(".");
}

/* Reads the replacement string that starts at `at`, if one does. */
static bool parse_replacement(const char *word, const char *at, struct piece *piece)
{
    static const struct {
        const char *ending;
        modifier *modify;
    } forms[] = {{"}", whole},
                 {".}", without_extension},
                 {"/}", base_name},
                 {"//}", directory_name},
                 {"/.}", bare_base_name}};

    if (*at != '{' || (at > word && at[-1] == '$'))
        return false;
    if (strncmp(at, "{#}", 3) == 0) {
        *piece = (struct piece){.kind = SEQ, .text = {at, 3}};
        return true;
    }
    const char *end = at + 1;
    size_t source = 0;
    while (isdigit((unsigned char)*end) && at[1] != '0' && end - at <= SOURCE_DIGITS_MAX)
        source = 10 * source + (size_t)(*end++ - '0');
    for (size_t i = 0; i < ARRAY_LENGTH(forms); i++) {
        size_t size = strlen(forms[i].ending);
        if (strncmp(end, forms[i].ending, size) == 0) {
            *piece = (struct piece){.kind = VALUE,
                                    .text = {at, (size_t)(end - at) + size},
                                    .source = source,
                                    .modify = forms[i].modify};
            return true;
        }
    }
    return false;
}

bool template_wants_values(const struct template_options *options)
{
    struct piece piece;
    for (size_t i = 0; i < options->word_count && !options->no_replace; i++)
        for (const char *at = options->words[i]; *at; at++)
            if (parse_replacement(options->words[i], at, &piece))
                return true;
    return false;
}

static void add(struct template *template, struct piece piece)
{
    *mem_append(template->pieces, template->piece_count) = piece;
}

static void add_word(struct template *template, const char *word, bool replace)
{
    const char *text = word;
    for (const char *at = word; replace && *at;) {
        struct piece piece;
        if (parse_replacement(word, at, &piece)) {
            add(template, (struct piece){.kind = TEXT, .text = {text, (size_t)(at - text)}});
            add(template, piece);
            text = at += piece.text.size;
        } else {
            at++;
        }
    }
    add(template, (struct piece){.kind = TEXT, .text = span_of(text)});
}

static bool check_sources(const struct template *template, struct error *error)
{
    for (size_t i = 0; i < template->piece_count; i++) {
        const struct piece *piece = &template->pieces[i];
        if (piece->modify && !piece->source && !template->source_count)
            return error_input(error,
                               "%.*s asks for a value, and there is none; {#} is the task's number",
                               (int)piece->text.size, piece->text.data);
        if (piece->source > template->source_count)
            return error_input(
                error, "%.*s asks for source %zu, of %zu; use --no-replace if it is plain text",
                (int)piece->text.size, piece->text.data, piece->source, template->source_count);
    }
    return true;
}

/* Returns the text after a replacement string, which is always a TEXT piece. The end of a word
 * counts as a space. */
static struct span text_after(const struct template *template, size_t i)
{
    struct span text = template->pieces[i + 1].text;
    bool ends_word = i + 2 == template->piece_count || template->pieces[i + 2].kind == END_OF_WORD;
    return text.size == 0 && ends_word ? span_of(" ") : text;
}

static bool find_places(struct template *template, struct error *error)
{
    struct quoting quoting = {0};
    for (size_t i = 0; i < template->piece_count; i++) {
        struct piece *piece = &template->pieces[i];
        if (piece->kind == VALUE && quoting_hazard(&quoting))
            return error_input(error,
                               "%.*s cannot be put %s; start the script with v=%.*s; and "
                               "use \"$v\" there",
                               (int)piece->text.size, piece->text.data, quoting_hazard(&quoting),
                               (int)piece->text.size, piece->text.data);
        if (piece->kind == VALUE || piece->kind == SEQ)
            piece->place = quoting_pass_value(&quoting, text_after(template, i));
        else
            quoting_follow(&quoting, piece->text);
    }
    return true;
}

static struct injection find_evaluation(const struct template *template)
{
    AUTO(buf_free) struct buf script = {0};
    for (size_t i = 0; i < template->piece_count; i++) {
        const struct piece *piece = &template->pieces[i];
        if (piece->kind != VALUE) {
            buf_add(&script, piece->kind == SEQ ? span_of("1") : piece->text);
            continue;
        }
        buf_add_byte(&script, '\0');
        for (size_t source = 1; !piece->source && source < template->source_count; source++)
            buf_add(&script, (struct span){" \0", 2});
    }
    return injection_of(buf_span(&script));
}

struct template *template_create(const struct template_options *options, size_t source_count,
                                 struct error *error)
{
    struct template *template = mem_new(struct template);
    template->source_count = source_count;
    template->shell = options->shell;
    template->quote_values = options->shell && options->word_count > 0;
    bool append = source_count > 0 && !template_wants_values(options);
    for (size_t i = 0; i < options->word_count + append; i++) {
        if (i > 0)
            add(template, (struct piece){.kind = END_OF_WORD, .text = span_of(" ")});
        if (i < options->word_count)
            add_word(template, options->words[i], !options->no_replace);
        else
            add_word(template, "{}", true);
    }
    if (template->quote_values)
        template->evaluation = find_evaluation(template);
    if (check_sources(template, error) && (!template->quote_values || find_places(template, error)))
        return template;
    template_destroy(template);
    return NULL;
}

void template_destroy(struct template *template)
{
    if (!template)
        return;
    free(template->pieces);
    free(template);
}

static void end_word(const struct template *template, struct buf *out)
{
    buf_add_byte(out, template->shell ? ' ' : '\0');
}

static void write_values(const struct template *template, const struct piece *piece,
                         const struct buf *values, struct quoting_script *out,
                         struct injection_values *held)
{
    size_t first = piece->source ? piece->source - 1 : 0;
    size_t end = piece->source ? piece->source : template->source_count;
    for (size_t i = first; i < end; i++) {
        struct span value = piece->modify(buf_span(&values[i]));
        if (i > first)
            end_word(template, &out->body);
        if (template->evaluation.possible)
            injection_add_value(held, value);
        if (template->quote_values)
            quoting_add_value(out, piece->place, value);
        else
            buf_add(&out->body, value);
    }
}

/* Stops once the command is longer than `limit`. */
static void fill(const struct template *template, const struct buf *values, size_t limit,
                 struct task_record *task)
{
    struct quoting_script out = {.body = task->argv}; /* a spare task's buffer is used again */
    task->argv = (struct buf){0};
    struct injection_values held = {0};
    for (size_t i = 0; i < template->piece_count && out.assignments.size + out.body.size <= limit;
         i++) {
        const struct piece *piece = &template->pieces[i];
        if (piece->kind == TEXT)
            buf_add(&out.body, piece->text);
        else if (piece->kind == END_OF_WORD)
            end_word(template, &out.body);
        else if (piece->kind == SEQ)
            buf_printf(&out.body, "%" PRIu64, task->seq);
        else
            write_values(template, piece, values, &out, &held);
    }
    task->guard = injection_guard(template->evaluation, &held);
    if (template->shell) {
        AUTO(buf_free) struct buf script = quoting_finish(&out);
        task_set_script(task, buf_span(&script));
    } else {
        buf_add_byte(&out.body, '\0');
        task->argv = out.body;
    }
}

void template_fill_call(const struct template *template, const struct buf *values,
                        struct task_record *task)
{
    fill(template, values, FALCON_NAME_MAX + 1 + FALCON_DATA_MAX, task);
}

bool template_fill(const struct template *template, const struct buf *values,
                   struct task_record *task, struct error *error)
{
    fill(template, values, COMMAND_SIZE_MAX, task);
    if (task->argv.size > COMMAND_SIZE_MAX)
        return error_input(error,
                           "the command of task %" PRIu64 " is longer than the limit of %d MiB",
                           task->seq, COMMAND_SIZE_MAX >> 20);
    return true;
}
