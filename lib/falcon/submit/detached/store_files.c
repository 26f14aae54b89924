#include "falcon/submit/detached/store_files.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/words.h"
#include "falcon/client/state_dir.h"
#include "falcon/submit/output/journal.h"
#include "io/escape.h"
#include "io/file.h"
#include "io/json_document.h"

/* These differ only in the syntax of the job's arguments. */
#define JOB_FORMAT "falcon-job/2"
#define FIRST_JOB_FORMAT "falcon-job/1"

enum { COMMAND_SHOWN_MAX = 1000 };

/* Linux gives no program over 6 MiB of arguments and environment. */
enum { WORDS_SIZE_MAX = 8 << 20 };

const char *const store_state_names[] = {"waiting", "running", "interrupted", "succeeded",
                                         "failed",  "aborted", "cancelled"};

static bool save_bytes(const struct stored_job *job, const char *name, struct span bytes,
                       struct error *error)
{
    return file_store(store_path(job, name).text, bytes, FILE_REPLACE, error);
}

bool store_mark(const struct stored_job *job, const char *name, struct error *error)
{
    return save_bytes(job, name, span_of(""), error);
}

static bool save_document(const struct stored_job *job, const char *name, const json_t *document,
                          struct error *error)
{
    AUTO(buf_free) struct buf text = {0};
    json_document_write(&text, document);
    return save_bytes(job, name, buf_span(&text), error);
}

static bool damage_error(const struct stored_job *job, const char *name, const char *fault,
                         struct error *error)
{
    return error_input(error, "%s/%s is damaged: %s", job->directory, name, fault);
}

static bool load_words(const struct stored_job *job, const char *name, bool may_be_empty,
                       struct buf *words, struct error *error)
{
    struct file_path path = store_path(job, name);
    struct stat status;
    if (stat(path.text, &status) == 0 &&
        (!S_ISREG(status.st_mode) || status.st_size > WORDS_SIZE_MAX))
        return error_input(error, "%s is not a file within the limit of %d MiB", path.text,
                           WORDS_SIZE_MAX >> 20);
    AUTO(file_close) int fd = open(path.text, O_RDONLY | O_CLOEXEC);
    if (fd < 0 || !file_read_all(fd, words, NEVER))
        return error_errno(error, "cannot read %s", path.text);
    return (words_valid(buf_span(words)) && (words->size || may_be_empty)) ||
           damage_error(job, name, "it is cut short", error);
}

static bool is_first_job_format(const json_t *document)
{
    const char *stated = json_string_value(json_object_get(document, "format"));
    return stated && strcmp(stated, FIRST_JOB_FORMAT) == 0;
}

/* Reads the members that `shape` names, as json_unpack() does. Strings live in the result. */
static json_t *load_document(const struct stored_job *job, const char *name, const char *format,
                             struct error *error, const char *shape, ...)
{
    struct file_path path = store_path(job, name);
    json_t *document = json_document_read(path.text, format, error);
    if (!document && strcmp(format, JOB_FORMAT) == 0)
        document = json_document_read(path.text, FIRST_JOB_FORMAT, &(struct error){0});
    json_error_t fault;
    va_list args;
    va_start(args, shape);
    if (document && json_vunpack_ex(document, &fault, 0, shape, args) < 0) {
        damage_error(job, name, fault.text, error);
        json_decref(document);
        document = NULL;
    }
    va_end(args);
    return document;
}

static char *describe(struct span arguments)
{
    AUTO(buf_free) struct buf line = {0};
    AUTO(buf_free) struct buf shown = {0};
    struct span word;
    for (words_next(&arguments, &word); words_next(&arguments, &word);) { /* past the program */
        if (span_is(word, "--detach"))
            continue;
        buf_add_text(&line, line.size ? " " : "");
        escape_shell(&line, word);
    }
    escape_message(&shown, buf_span(&line), COMMAND_SHOWN_MAX);
    return escape_to_name(buf_span(&shown));
}

bool store_save_submission(const struct stored_job *job, const struct store_submission *submission,
                           struct error *error)
{
    if (!save_bytes(job, "arguments", buf_span(&submission->arguments), error) ||
        !save_bytes(job, "environment", buf_span(&submission->environment), error) ||
        !save_bytes(job, "directory", buf_span(&submission->directory), error))
        return false;
    AUTO_FREE char *command = describe(buf_span(&submission->arguments));
    AUTO_FREE char *host = escape_to_name(span_of(state_dir_host()));
    json_auto_t *document =
        json_pack("{ss ss ss sI si sb sb sb sb}", "format",
                  submission->has_first_syntax ? FIRST_JOB_FORMAT : JOB_FORMAT, "command", command,
                  "host", host, "submitted_s", (json_int_t)(clock_date() / SECOND), "umask",
                  (int)submission->umask, "print", submission->output.form != COLLECT_NOTHING,
                  "json", submission->output.form == COLLECT_JSON, "keep_order",
                  submission->output.keep_order, "tag", submission->output.tag);
    return save_document(job, "job.json", document, error);
}

bool store_load_submission(const struct stored_job *job, struct store_submission *submission,
                           struct error *error)
{
    struct {
        json_int_t umask; /* "i" would cut a large number down without a word */
        int print, json, keep_order, tag;
    } got = {0};
    json_auto_t *document = load_document(
        job, "job.json", JOB_FORMAT, error, "{sI sb sb sb sb}", "umask", &got.umask, "print",
        &got.print, "json", &got.json, "keep_order", &got.keep_order, "tag", &got.tag);
    bool loaded = document && ((got.umask >= 0 && got.umask <= 0777) ||
                               damage_error(job, "job.json", "its umask is impossible", error));
    *submission =
        (struct store_submission){.umask = (mode_t)got.umask,
                                  .has_first_syntax = is_first_job_format(document),
                                  .output = {.keep_order = got.keep_order, .tag = got.tag}};
    if (got.json || !got.print)
        submission->output.form = got.json ? COLLECT_JSON : COLLECT_NOTHING;
    return loaded && load_words(job, "arguments", false, &submission->arguments, error) &&
           load_words(job, "environment", true, &submission->environment, error) &&
           load_words(job, "directory", false, &submission->directory, error);
}

void store_free_submission(struct store_submission *submission)
{
    buf_free(&submission->arguments);
    buf_free(&submission->environment);
    buf_free(&submission->directory);
}

/* Leaves the journal open in `*file`. */
static bool scan(const struct stored_job *job, int *file, store_entry_visitor *visit, void *context,
                 struct error *error)
{
    struct file_path path = store_path(job, "journal");
    int fd = *file = open(path.text, O_RDONLY | O_CLOEXEC);
    off_t offset = 0;
    bool is_open =
        fd >= 0 ? journal_check_start(fd, &offset, error) || error_context(error, "%s", path.text)
                : errno == ENOENT || error_errno(error, "cannot read %s", path.text);
    off_t size = fd >= 0 && is_open ? lseek(fd, 0, SEEK_END) : 0;
    for (struct journal_entry entry; journal_next_entry(fd, size, &offset, &entry);)
        visit(context, &entry);
    return is_open;
}

bool store_scan_journal(const struct stored_job *job, store_entry_visitor *visit, void *context,
                        struct error *error)
{
    AUTO(file_close) int fd = -1;
    return scan(job, &fd, visit, context, error);
}

static void add_entry(void *context, const struct journal_entry *entry)
{
    struct store_index *index = context;
    *mem_append(index->entries, index->count) = *entry;
}

static int compare_entries(const void *left, const void *right)
{
    const struct journal_entry *a = left;
    const struct journal_entry *b = right;
    return (a->seq > b->seq) - (a->seq < b->seq);
}

bool store_index_journal(const struct stored_job *job, bool by_seq, struct store_index *index,
                         struct error *error)
{
    bool scanned = scan(job, &index->fd, add_entry, index, error);
    if (by_seq && index->count)
        qsort(index->entries, index->count, sizeof *index->entries, compare_entries);
    return scanned;
}

void store_free_index(struct store_index *index)
{
    file_close(&index->fd);
    free(index->entries);
}

static void count_task(void *context, const struct journal_entry *entry)
{
    struct store_report *report = context;
    report->finished++;
    report->failed += entry->failed;
}

bool store_repair_journal(const struct stored_job *job, struct error *error)
{
    struct file_path path = store_path(job, "journal");
    struct journal journal;
    return !store_has(job, "journal") ||
           (journal_open(&journal, path.text, NULL, NULL, error) && journal_close(&journal, error));
}

bool store_forget_failures(const struct stored_job *job, struct error *error)
{
    return !store_has(job, "journal") ||
           journal_drop_failures(store_path(job, "journal").text, error);
}

bool store_end(const struct stored_job *job, enum store_state state, enum status status,
               struct error *error)
{
    struct store_report counts = {0};
    if (!store_scan_journal(job, count_task, &counts, error))
        return false;
    json_auto_t *document = json_pack(
        "{ss ss si sI sI sI}", "format", "falcon-job-end/1", "state", store_state_names[state],
        "exit", status, "finished", (json_int_t)counts.finished, "failed",
        (json_int_t)counts.failed, "ended_s", (json_int_t)(clock_date() / SECOND));
    return save_document(job, "end.json", document, error);
}

static bool read_end(const struct stored_job *job, struct store_report *report, struct error *error)
{
    const char *state = "";
    struct {
        json_int_t status, finished, failed, ended_s;
    } got = {0};
    json_auto_t *document = load_document(
        job, "end.json", "falcon-job-end/1", error, "{ss sI sI sI sI}", "state", &state, "exit",
        &got.status, "finished", &got.finished, "failed", &got.failed, "ended_s", &got.ended_s);
    if (!document)
        return false;
    report->state = STORE_ABORTED;
    for (enum store_state known = STORE_SUCCEEDED; known <= STORE_CANCELLED; known++)
        if (strcmp(state, store_state_names[known]) == 0)
            report->state = known;
    if (got.status < STATUS_DONE || got.status > STATUS_SURROUNDINGS || got.failed < 0 ||
        got.finished < got.failed)
        return damage_error(job, "end.json", "its exit status or totals are impossible", error);
    report->status = (enum status)got.status;
    report->finished = (uint64_t)got.finished;
    report->failed = (uint64_t)got.failed;
    report->ended_s = got.ended_s;
    return true;
}

bool store_read_state(const struct stored_job *job, struct store_report *report,
                      struct error *error)
{
    const char *command = "";
    const char *host = "";
    json_int_t submitted = 0;
    json_auto_t *document =
        load_document(job, "job.json", JOB_FORMAT, error, "{ss ss sI}", "command", &command, "host",
                      &host, "submitted_s", &submitted);
    *report = (struct store_report){.submitted_s = submitted};
    if (!document)
        return false;
    report->command = escape_to_name(span_of(command));
    report->host = escape_to_name(span_of(host));
    /* The lock is probed first, because a runner writes end.json before it releases the lock. */
    bool running = false;
    bool is_known = store_probe(job, &running, error);
    if (store_has(job, "end.json"))
        return read_end(job, report, error);
    if (!is_known)
        return false;
    report->state = STORE_INTERRUPTED;
    if (running)
        report->state = store_has(job, "journal") ? STORE_RUNNING : STORE_WAITING;
    return true;
}

bool store_read_report(const struct stored_job *job, struct store_report *report,
                       struct error *error)
{
    return store_read_state(job, report, error) &&
           (store_has_ended(report) || store_scan_journal(job, count_task, report, error));
}

void store_free_report(struct store_report *report)
{
    free(report->host);
    free(report->command);
}
