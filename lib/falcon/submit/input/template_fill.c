#include "falcon/submit/input/template_fill.h"

#include <inttypes.h>

#include "base/bytes.h"
#include "base/mem.h"
#include "falcon/falcon.h"
#include "falcon/submit/input/template_pieces.h"

struct filling {
    const struct template *template;
    const struct cells *values;
    size_t limit; /* filling stops once the command is longer */
    struct task_record *task;
    struct quoting_script out;
    struct injection_values held;

    /* An argument that has only replacement strings, for which there are no values, is left out. */
    bool has_word;
    bool lacks_value;
};

static bool is_full(const struct filling *filling)
{
    return filling->out.assignments.size + filling->out.body.size > filling->limit;
}

static void end_word(struct filling *filling)
{
    if (filling->template->shell)
        buf_add_byte(&filling->out.body, ' ');
    else if (filling->has_word || !filling->lacks_value || !filling->out.body.size)
        buf_add_byte(&filling->out.body, '\0');
    filling->has_word = filling->lacks_value = false;
}

/* `index` may be beyond the values. */
static void write_value(struct filling *filling, const struct template_piece *piece, size_t index)
{
    const struct template *template = filling->template;
    bool exists = index < filling->values->count;
    struct span value =
        exists ? piece->string.modify(cells_get(filling->values, index)) : span_of("");
    filling->has_word |= exists;
    filling->lacks_value |= !exists;
    if (template->evaluation.possible)
        injection_add_value(&filling->held, value);
    if (exists && template->quote_values)
        quoting_add_value(&filling->out, piece->place, value);
    else
        buf_add(&filling->out.body, value);
}

/* {} stands for the values from `first` up to `end`. */
static void write_string(struct filling *filling, const struct template_piece *piece, size_t first,
                         size_t end)
{
    struct buf *body = &filling->out.body;
    size_t start = body->size;
    int position = piece->string.position;
    filling->has_word |= piece->string.kind != REPLACEMENT_VALUE;
    if (piece->string.kind == REPLACEMENT_SEQ) {
        buf_add_number(body, filling->task->seq);
    } else if (piece->string.kind == REPLACEMENT_SLOT) {
        struct buf *marks = &filling->task->slot_marks;
        bytes_put(buf_reserve(marks, MESSAGE_MARK_SIZE), MESSAGE_MARK_SIZE, body->size);
        marks->size += MESSAGE_MARK_SIZE;
        buf_add_text(body, MESSAGE_SLOT_TEXT);
    } else if (position) {
        write_value(filling, piece,
                    position > 0 ? (size_t)position - 1
                                 : filling->values->count - (size_t)-position);
    } else {
        write_value(filling, piece, first);
        for (size_t i = first + 1; i < end && !is_full(filling); i++) {
            end_word(filling);
            write_value(filling, piece, i);
        }
    }
    /* Empty quotes keep the word from being a descriptor, and do not change what a log matches. */
    if (piece->in_descriptor && (piece->string.kind != REPLACEMENT_VALUE || body->size == start))
        buf_add_text(body, "\"\"");
}

static void write_piece(struct filling *filling, const struct template_piece *piece, size_t first,
                        size_t end)
{
    if (piece->kind == TEMPLATE_STRING) {
        write_string(filling, piece, first, end);
    } else if (piece->kind == TEMPLATE_END_OF_WORD) {
        end_word(filling);
    } else if (piece->text.size) {
        buf_add(&filling->out.body, piece->text);
        filling->has_word = true;
    }
}

static void write_repeated_word(struct filling *filling, const struct template_piece *start)
{
    for (size_t i = 0; (i == 0 || i < filling->values->count) && !is_full(filling); i++) {
        if (i > 0)
            end_word(filling);
        for (size_t j = 0; j < start->repeated && !is_full(filling); j++)
            write_piece(filling, &start[j], i, i + 1);
    }
}

/* The marks have counted from the start of the body, which is the end of the arguments. */
static void count_marks_from_end(struct buf *marks, size_t body_size)
{
    for (size_t at = 0; at < marks->size; at += MESSAGE_MARK_SIZE)
        bytes_put(marks->data + at, MESSAGE_MARK_SIZE,
                  body_size - bytes_get(marks->data + at, MESSAGE_MARK_SIZE));
}

static void fill(const struct template *template, const struct cells *values, size_t limit,
                 struct task_record *task)
{
    struct filling filling = {template, values, limit, task,
                              .out.body = task->argv}; /* a spare task's buffer is used again */
    task->argv = (struct buf){0};
    for (size_t i = 0; i < template->piece_count && !is_full(&filling);) {
        const struct template_piece *piece = &template->pieces[i];
        if (piece->repeated)
            write_repeated_word(&filling, piece);
        else
            write_piece(&filling, piece, 0, values->count);
        i += piece->repeated ? piece->repeated : 1;
    }
    task->guard = injection_guard(template->evaluation, &filling.held);
    if (template->shell) {
        count_marks_from_end(&task->slot_marks, filling.out.body.size + 1);
        AUTO(buf_free) struct buf script = quoting_finish(&filling.out);
        task_set_script(task, buf_span(&script));
    } else {
        end_word(&filling);
        count_marks_from_end(&task->slot_marks, filling.out.body.size);
        task->argv = filling.out.body;
    }
}

void template_fill_call(const struct template *template, const struct cells *values,
                        struct task_record *task)
{
    fill(template, values, FALCON_NAME_MAX + 1 + FALCON_DATA_MAX, task);
}

bool template_fill(const struct template *template, const struct cells *values,
                   struct task_record *task, struct error *error)
{
    fill(template, values, TEMPLATE_COMMAND_MAX, task);
    if (task->argv.size > TEMPLATE_COMMAND_MAX)
        return error_input(error,
                           "the command of task %" PRIu64 " is longer than the limit of %d MiB",
                           task->seq, TEMPLATE_COMMAND_MAX >> 20);
    return true;
}
