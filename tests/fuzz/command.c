/* What falcon-submit's command line holds. The first line is tried as a value, a range, a
 * function's argument and a --halt rule. The other lines are the words of a command. Nothing is
 * run. */
#include "fuzz.h"

#include <ctype.h>
#include <string.h>

#include "base/mem.h"
#include "base/words.h"
#include "falcon/exec/functions.h"
#include "falcon/exec/invocation.h"
#include "falcon/proto/call.h"
#include "falcon/submit/halt.h"
#include "falcon/submit/input/bashism.h"
#include "falcon/submit/input/template_fill.h"
#include "falcon/submit/input/values.h"
#include "io/escape.h"

/* What could mean something to a shell: all but plain words and what is quoted to be literal. */
static void add_syntax(struct buf *out, struct span script)
{
    char quote = 0;
    for (size_t i = 0; i < script.size; i++) {
        char byte = script.data[i];
        if (byte == '\\' && quote != '\'')
            i++;
        else if (quote ? byte == quote : byte == '\'' || byte == '"')
            quote = quote ? (char)0 : byte;
        else if (quote != '\'' && !isalnum((unsigned char)byte) && !strchr("_-+./:@%", byte))
            buf_add_byte(out, byte);
    }
}

/* Both of two sources have the value. */
static struct task_record *fill(const struct template *template, struct span value)
{
    struct error error;
    struct cells values = {0};
    cells_add(&values, value);
    cells_add(&values, value);
    struct task_record *task = task_create(1);
    bool filled = template_fill(template, &values, task, &error);
    cells_free(&values);
    REQUIRE(!filled || task_is_well_formed(task));
    if (filled)
        return task;
    task_destroy(task);
    return NULL;
}

static void add_shape(struct buf *out, const struct task_record *task)
{
    struct buf script = {0};
    if (task->is_script)
        task_write_command(task, &script);
    else
        for (struct span rest = buf_span(&task->argv), word; words_next(&rest, &word);)
            buf_add_byte(&script, ' ');
    add_syntax(out, buf_span(&script));
    buf_free(&script);
}

/* No value changes the syntax of a script, or the number of arguments. */
static void try_template(const struct template_options *options, bool is_batch, struct span value)
{
    struct error error;
    struct template *template =
        template_create(options, (struct template_values){2, is_batch, is_batch, NULL}, &error);
    if (!template)
        return;
    struct task_record *tasks[] = {fill(template, value), fill(template, span_of("plain"))};
    struct buf shapes[2] = {{0}};
    for (size_t i = 0; i < 2 && tasks[0] && tasks[1]; i++)
        add_shape(&shapes[i], tasks[i]);
    REQUIRE(strcmp(buf_text(&shapes[0]), buf_text(&shapes[1])) == 0);
    for (size_t i = 0; i < 2; i++) {
        task_destroy(tasks[i]);
        buf_free(&shapes[i]);
    }
    template_destroy(template);
}

/* A single range rises from its first number, and ends when it said it would. */
static void try_range(const char *text)
{
    enum { VALUES_TRIED = 20 };
    struct error error;
    AUTO(values_free) struct values values = {0};
    if (!values_of_range(&values, text, &error))
        return;
    struct buf value = {0};
    uint64_t count = 0;
    for (uint64_t last = 0;
         count < VALUES_TRIED && values_next(&values, &value, &error) == INPUT_ITEM; count++) {
        uint64_t number = strtoull(buf_text(&value), NULL, 10);
        REQUIRE(count ? number > last || strchr(text, ',') : number == strtoull(text, NULL, 10));
        last = number;
    }
    REQUIRE(count > 0 && (count == VALUES_TRIED || count == values_estimate(&values)));
    buf_free(&value);
}

/* `sleep` only reads its argument, as `spin` does. It gives a reason if, and only if, it fails. */
static void try_argument(struct span argument)
{
    struct error error;
    struct idmap functions = {0};
    struct invocation invocation;
    REQUIRE(functions_load(&functions, span_of(""), &error));
    invocation_prepare(&invocation, functions_find(&functions, call_function_id(span_of("sleep"))),
                       argument);
    invocation_run(&invocation);
    int64_t ns = 0;
    REQUIRE(invocation.exit == (invocation.result.size ? STATUS_BAD_INPUT : 0));
    REQUIRE(!invocation.exit ==
            functions_get_sleep(invocation.function, invocation.argument.data, &ns));
    invocation_free(&invocation);
    idmap_free(&functions);
}

/* One failure among very many tasks is no share of them. */
static void try_halt(const char *text)
{
    struct error error;
    struct halt halt;
    if (halt_set_option(&halt, text, &error))
        REQUIRE(halt_is_due(&halt, 1, 1, UINT64_C(1) << 63) ==
                (halt.when && !halt.is_percent && halt.failures == 1));
}

/* Text that is quoted as one argument is never a bashism, whatever it would be as a script. */
static void try_script(struct span text)
{
    const struct bashism *found = bashism_find(text);
    REQUIRE(!found || span_starts_with(span_of(found->guard), found->test));
    AUTO(buf_free) struct buf script = {0};
    buf_add_text(&script, "cat ");
    escape_shell_quoted(&script, text);
    REQUIRE(!bashism_find(buf_span(&script)));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* A form feed stands for a newline within a word. */
    struct buf words = {0};
    for (size_t i = 0; i < size; i++)
        buf_add_byte(&words, (char)(data[i] == '\n' ? 0 : data[i] == '\f' ? '\n' : data[i]));
    buf_add_byte(&words, '\0');
    char **vector = words_vector(buf_span(&words));
    struct span value = span_of(vector[0]);
    struct template_options options = {.words = vector + 1};
    while (options.words[options.word_count])
        options.word_count++;

    for (int shell = 0; shell < 2 && options.word_count; shell++) {
        options.shell = shell;
        try_template(&options, false, value);
        try_template(&options, true, value);
    }
    try_script((struct span){(const char *)data, size});
    try_range(value.data);
    try_halt(value.data);
    if (value.size <= FALCON_ARGUMENT_MAX)
        try_argument(value);
    free(vector);
    buf_free(&words);
    return 0;
}
