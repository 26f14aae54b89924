#include "falcon/submit/detached/task_list.h"

#include "base/intern.h"
#include "base/mem.h"
#include "base/words.h"
#include "falcon/submit/detached/inputs.h"
#include "falcon/submit/input/batch_file.h"
#include "io/escape.h"

enum { PREDECESSORS_SHOWN = 3, SHOWN_ID_MAX = 60 };

const char *const task_list_state_names[] = {"waiting", "running", "succeeded", "failed",
                                             "skipped"};

struct listing {
    const struct stored_job *job;
    const struct job_status *status;
    const char *directory;
    task_list_visitor *visit;
    void *context;
    bool is_stopped;

    struct store_index index;
    size_t next_entry;
    size_t next_run;
    struct status_file_ranges skipped;
    struct intern done_ids; /* of the tasks that others need not wait for */
    struct buf reason;
};

/* A job that has no copy of a file will read it from its own directory. */
static struct input *open_input(const void *context, size_t index, const char *path,
                                struct error *error)
{
    const struct listing *listing = context;
    bool is_relative = path[0] != '/' && !span_is(span_of(path), "-");
    return inputs_open(listing->job, index,
                       is_relative ? file_path("%s/%s", listing->directory, path).text : path,
                       error);
}

static void ignore_warning(void *context, const char *text)
{
}

/* Returns NULL at the end, and then sets `*status`. */
static struct task_record *read_task(struct task_source *tasks, enum input_status *status,
                                     struct error *error)
{
    struct task_record *task = NULL;
    do
        *status = task_source_next(tasks, &task, ignore_warning, NULL, error);
    while (*status == INPUT_WAIT && blocks_are_busy(task_source_blocks(tasks)));
    return *status == INPUT_ITEM ? task : NULL;
}

static const struct journal_entry *entry_of(struct listing *listing, uint64_t seq)
{
    const struct store_index *index = &listing->index;
    while (listing->next_entry < index->count && index->entries[listing->next_entry].seq < seq)
        listing->next_entry++;
    return listing->next_entry < index->count && index->entries[listing->next_entry].seq == seq
               ? &index->entries[listing->next_entry]
               : NULL;
}

/* A predecessor may come later in the file, so this takes a pass of its own. */
static void find_done_ids(struct listing *listing, const struct task_source_options *options)
{
    struct error ignored;
    struct task_source *tasks = task_source_create(options, &ignored);
    enum input_status status = INPUT_ITEM;
    for (struct task_record *task; tasks && (task = read_task(tasks, &status, &ignored));) {
        const struct journal_entry *entry = entry_of(listing, task->seq);
        if (task_id(task).size &&
            (entry ? !entry->failed : status_file_find_range(&listing->skipped, task->seq) != NULL))
            intern_add(&listing->done_ids, task_id(task));
        task_destroy(task);
    }
    task_source_destroy(tasks);
    listing->next_entry = 0;
}

static void name_predecessors(struct listing *listing, const struct task_record *task)
{
    struct buf *out = &listing->reason;
    size_t count = 0;
    for (struct span ids = buf_span(&task->links->after), id; words_next(&ids, &id);) {
        if (intern_find(&listing->done_ids, task_id_text(id)) != INTERN_ABSENT ||
            ++count > PREDECESSORS_SHOWN)
            continue;
        buf_add_text(out, count == 1 ? "it comes after '" : ", '");
        escape_message(out, task_id_text(id), SHOWN_ID_MAX);
        buf_add_byte(out, '\'');
    }
    if (count > PREDECESSORS_SHOWN)
        buf_printf(out, " and %zu more", count - PREDECESSORS_SHOWN);
}

/* A job that has not started its tasks may not know yet which are blocked. */
static bool may_have_blocked(const struct job_status *status)
{
    return status->blocked || (job_status_is_live(status) && !status->file.is_renewed);
}

static const char *explain_wait(struct listing *listing, const struct task_record *task)
{
    const struct job_status *status = listing->status;
    if (!job_status_is_live(status))
        return status->reason;
    listing->reason.size = 0;
    if (task->links && may_have_blocked(status))
        name_predecessors(listing, task);
    if (listing->reason.size)
        return buf_text(&listing->reason);
    const struct status_file_range *range = status_file_find_range(&status->file.waits, task->seq);
    if (range && range->reason)
        return range->reason;
    return status->file.waits.count ? "other tasks wait ahead of it" : status->file.reason;
}

static void show(struct listing *listing, struct task_list_item item)
{
    listing->is_stopped = !listing->visit(listing->context, &item);
}

static void show_unfinished(struct listing *listing, const struct task_record *task)
{
    const struct status_file *file = &listing->status->file;
    while (listing->next_run < file->run_count && file->runs[listing->next_run].seq < task->seq)
        listing->next_run++;
    struct task_list_item item = {.task = task, .reason = ""};
    if (listing->next_run < file->run_count && file->runs[listing->next_run].seq == task->seq) {
        item.state = TASK_LIST_RUNNING;
        item.run = &file->runs[listing->next_run];
    } else if (status_file_find_range(&listing->skipped, task->seq)) {
        item.state = TASK_LIST_SKIPPED;
        item.reason = "the job log lists it";
    } else {
        item.reason = explain_wait(listing, task);
    }
    show(listing, item);
}

/* Shows the task of the next entry. Returns INPUT_WAIT if its record is torn. */
static enum input_status show_finished(struct listing *listing, struct error *error)
{
    off_t offset = listing->index.entries[listing->next_entry++].offset;
    struct task_record *task = journal_read(listing->index.fd, offset, NULL, error);
    if (!task) {
        error_context(error, "%s", store_path(listing->job, "journal").text);
        return store_has_ended(&listing->status->report) || error->status != STATUS_BAD_INPUT
                   ? INPUT_ERROR
                   : INPUT_WAIT;
    }
    listing->reason.size = 0;
    render_outcome(&listing->reason, task);
    show(listing, (struct task_list_item){.state = task_was_skipped(task) ? TASK_LIST_SKIPPED
                                                   : task_failed(task)    ? TASK_LIST_FAILED
                                                                          : TASK_LIST_SUCCEEDED,
                                          .task = task,
                                          .has_result = true,
                                          .reason = buf_text(&listing->reason)});
    task_destroy(task);
    return INPUT_ITEM;
}

static bool list_input(struct listing *listing, struct task_source_options options,
                       struct error *error)
{
    options.has_no_graph = options.blocks.omits_bytes = true;
    options.blocks.needs_digests = false;
    options.open = open_input;
    options.open_context = listing;
    if (options.tasks_path && may_have_blocked(listing->status))
        find_done_ids(listing, &options);
    if (!batch_file_read(store_path(listing->job, BATCH_FILE_NAME).text, &options.batch.limits,
                         error))
        return false;
    struct task_source *tasks = task_source_create(&options, error);
    enum input_status status = tasks ? INPUT_ITEM : INPUT_ERROR;
    for (struct task_record *task; status == INPUT_ITEM && !listing->is_stopped &&
                                   (task = read_task(tasks, &status, error));) {
        enum input_status shown =
            entry_of(listing, task->seq) ? show_finished(listing, error) : INPUT_WAIT;
        if (shown == INPUT_WAIT)
            show_unfinished(listing, task);
        status = shown == INPUT_ERROR ? INPUT_ERROR : status;
        task_destroy(task);
    }
    task_source_destroy(tasks);
    return status != INPUT_ERROR;
}

static bool list_journal(struct listing *listing, struct error *error)
{
    while (listing->next_entry < listing->index.count && !listing->is_stopped)
        if (show_finished(listing, error) == INPUT_ERROR)
            return false;
    return true;
}

bool task_list_each(const struct stored_job *job, const struct job_status *status,
                    const struct task_source_options *options, task_list_visitor *visit,
                    void *context, struct error *error)
{
    struct listing listing = {.job = job,
                              .status = status,
                              .directory = options->directory,
                              .visit = visit,
                              .context = context,
                              .index.fd = -1};
    if (status->file.skipped)
        status_file_read_skipped(job->directory, &listing.skipped);
    bool listed = store_index_journal(job, true, &listing.index, error);
    if (listed && (listing.index.count != status->total || listing.skipped.count))
        listed = list_input(&listing, *options, error);
    struct error ignored;
    listed = list_journal(&listing, listed ? error : &ignored) && listed;
    store_free_index(&listing.index);
    status_file_free_ranges(&listing.skipped);
    intern_free(&listing.done_ids);
    buf_free(&listing.reason);
    return listed;
}
