#include "falcon/submit/output/history.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

#include "base/mem.h"
#include "base/scan.h"
#include "io/file.h"

#define DIGEST_MASK (UINT64_MAX >> 2)

enum column { SEQ, HOST, STARTTIME, EXITVAL = 6, SIGNAL, COMMAND };

/* Hashes words. If they start with a task's directory, the part of it that exists is resolved, so
 * that a job can be resumed through a link. */
static uint64_t hash_resolved(struct span words)
{
    static const char opening[] = "(cd\0/";
    if (words.size < sizeof opening || memcmp(words.data, opening, sizeof opening - 1) != 0)
        return placement_hash(words);
    struct span rest = span_skip(words, sizeof "(cd");
    struct span path = {rest.data, span_find(rest, '\0')};
    char real[PATH_MAX] = "";
    while (path.size && path.size < PATH_MAX &&
           !realpath(file_path("%.*s", (int)path.size, path.data).text, real)) {
        path.size = span_find_last(path, '/');
        real[0] = '\0';
    }
    AUTO(buf_free) struct buf resolved = {0};
    buf_printf(&resolved, "(cd%c%s", 0, real);
    buf_add(&resolved, span_skip(rest, *real ? path.size : 0));
    return placement_hash(buf_span(&resolved));
}

/* Hashes a command without its quoting, and with a NUL between its words. */
static uint64_t digest_of(struct span command)
{
    AUTO_FREE char *plain = mem_check(malloc(command.size + 1));
    size_t size = 0;
    char quote = 0;
    for (size_t i = 0; i < command.size; i++) {
        char byte = command.data[i];
        bool escapes = byte == '\\' && quote != '\'' && i + 1 < command.size &&
                       (!quote || (command.data[i + 1] && strchr("\"\\$`", command.data[i + 1])));
        if (escapes)
            byte = command.data[++i];
        if (!escapes && (quote ? byte == quote : byte == '\'' || byte == '"'))
            quote = quote ? (char)0 : byte;
        else if (!escapes && !quote && byte == ' ')
            plain[size++] = '\0';
        else /* a log has NUL for a newline */
            plain[size++] = byte ? byte : (char)'\n';
    }
    return hash_resolved((struct span){plain, size}) & DIGEST_MASK;
}

static bool read_number(struct span field, bool may_be_negative, uint32_t *value)
{
    if (may_be_negative)
        scan_text(&field, "-");
    return scan_number(&field, UINT32_MAX, value) && !field.size;
}

/* Returns 0 for a field that is no time, as the time is seldom needed. */
static int64_t read_milliseconds(struct span field)
{
    uint32_t seconds = 0;
    uint32_t thousandths = 0;
    field = scan_trim(field);
    if (scan_number(&field, UINT32_MAX, &seconds) && scan_text(&field, ".") && field.size == 3)
        scan_number(&field, 999, &thousandths);
    return (int64_t)seconds * 1000 + thousandths;
}

bool history_add_line(struct history *history, struct span line, uint64_t offset,
                      struct error *error)
{
    bool is_heading = span_is(scan_trim(line), HISTORY_HEADING);
    history->has_crlf |= is_heading && line.data[line.size - 1] == '\r';
    if (is_heading || !scan_trim(line).size)
        return true;
    struct span fields[COMMAND];
    uint32_t seq = 0;
    uint32_t exit = 0;
    uint32_t signal = 0;
    bool valid = true;
    for (size_t i = 0; valid && i < COMMAND; i++)
        valid = span_find(line, '\t') < line.size && span_split(&line, '\t', &fields[i]);
    if (!valid || !read_number(fields[SEQ], false, &seq) || !seq ||
        !read_number(fields[EXITVAL], true, &exit) || !read_number(fields[SIGNAL], false, &signal))
        return error_input(error,
                           "this is not a line of a job log; remove it to run that task again");
    struct history_entry entry = {.seq = seq,
                                  .offset = offset,
                                  .started_ms = read_milliseconds(fields[STARTTIME]),
                                  .succeeded = !exit && !signal,
                                  .was_skipped = span_is(fields[HOST], ":") &&
                                                 span_is(fields[EXITVAL], "-1") && !signal};
    entry.command = digest_of(line) & DIGEST_MASK;
    *mem_append(history->entries, history->count) = entry;
    return true;
}

static int by_seq(const void *left, const void *right)
{
    const struct history_entry *a = left;
    const struct history_entry *b = right;
    if (a->seq != b->seq)
        return a->seq < b->seq ? -1 : 1;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

void history_sort(struct history *history)
{
    if (history->count)
        qsort(history->entries, history->count, sizeof *history->entries, by_seq);
}

bool history_lists(const struct history *history, const struct task_record *task, uint64_t offset)
{
    const struct history_entry wanted = {.seq = task->seq, .offset = UINT64_MAX};
    size_t low = 0;
    for (size_t high = history->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (by_seq(&history->entries[middle], &wanted) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    const struct history_entry *last = low ? &history->entries[low - 1] : NULL;
    return last && last->seq == task->seq && last->offset >= offset &&
           last->succeeded != task_failed(task);
}

void history_forget_from(struct history *history, uint64_t offset)
{
    size_t kept = 0;
    for (size_t i = 0; i < history->count; i++)
        if (history->entries[i].offset < offset)
            history->entries[kept++] = history->entries[i];
    history->count = kept;
}

uint64_t history_count_failures(const struct history *history)
{
    uint64_t failures = 0;
    for (size_t i = 0; i < history->count; i++)
        failures += !history->entries[i].succeeded;
    return failures;
}

uint64_t history_count_skips(const struct history *history)
{
    uint64_t skips = 0;
    for (size_t i = 0; i < history->count; i++)
        skips += history->entries[i].was_skipped;
    return skips;
}

void history_write_command(const struct task_record *task, struct buf *out)
{
    task_write_command(task, out);
    if (task->slot_marks.size)
        buf_add_text(out, HISTORY_SLOT_COMMENT);
}

static uint64_t digest_of_task(const struct task_record *task,
                               void (*write)(const struct task_record *, struct buf *),
                               const char *ending)
{
    AUTO(buf_free) struct buf command = {0};
    write(task, &command);
    buf_add_text(&command, ending);
    return digest_of(buf_span(&command));
}

static bool is_entry_of(const struct history_entry *entry, const struct task_record *task,
                        const char *ending)
{
    return entry->command == digest_of_task(task, history_write_command, ending) ||
           entry->command == digest_of_task(task, task_write_unguarded, ending);
}

void history_add_task(struct history *history, const struct task_record *task)
{
    struct history_entry entry = {.seq = task->seq,
                                  .offset = history->count,
                                  .succeeded = !task_failed(task),
                                  .was_skipped = task_was_skipped(task)};
    entry.command = digest_of_task(task, task_write_command, "") & DIGEST_MASK;
    *mem_append(history->entries, history->count) = entry;
}

static void change_error(const struct history *history, const struct task_record *task,
                         struct error *error)
{
    AUTO(buf_free) struct buf shown = {0};
    task_show_command(task, &shown);
    if (is_entry_of(&history->entries[history->next - 1], task, "\r"))
        error_input(error,
                    "%s: the command of task %" PRIu64 " ends with a carriage return in the log, "
                    "and not in the input; give them the same line ends, or start anew",
                    history->name, task->seq);
    else if (task->input && task->input->size)
        error_input(
            error,
            "%s: the input has changed, as the log has another block or command for task %" PRIu64
            ", which starts at byte %" PRIu64 "; restore the input and the options, or start anew",
            history->name, task->seq, task->input->offset);
    else
        error_input(error,
                    "%s: the input has changed, as the log has another command for task %" PRIu64
                    " than: %s; restore the input, or start anew",
                    history->name, task->seq, buf_text(&shown));
}

enum history_advice history_advise(struct history *history, const struct task_record *task,
                                   struct error *error)
{
    const struct history_entry *entries = history->entries;
    history->last_seq = task->seq;
    if (history->next == history->count || entries[history->next].seq != task->seq)
        return HISTORY_RUN;
    history->matched = NULL;
    for (; history->next < history->count && entries[history->next].seq == task->seq;
         history->next++) {
        if (is_entry_of(&entries[history->next], task, "") ||
            (history->has_crlf && is_entry_of(&entries[history->next], task, "\r")))
            history->matched = &entries[history->next];
    }
    if (!history->matched) {
        change_error(history, task, error);
        return HISTORY_CHANGED;
    }
    if (history->matched->succeeded)
        return HISTORY_SKIP;
    return history->reruns_failures ? HISTORY_RUN : HISTORY_SKIP_FAILED;
}

bool history_check_end(const struct history *history, struct error *error)
{
    return history_is_exhausted(history) ||
           error_input(error,
                       "%s: the input has changed, as it has %" PRIu64
                       " tasks and the log lists task %" PRIu64
                       "; restore the input, or start anew",
                       history->name, history->last_seq, history->entries[history->next].seq);
}
