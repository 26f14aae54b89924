/* Implements falcon/falcon.h. The job's event loop runs only within the caller's calls. */

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/mem.h"
#include "base/words.h"
#include "falcon/client/readiness.h"
#include "falcon/client/setup.h"
#include "falcon/core/for_each.h"
#include "falcon/falcon.h"

/* Tasks are sent in batches of this size, so the cluster works on some while the caller makes
 * more. */
enum { FLUSH_EVERY = 16 * WIRE_FULL_LIST_MAX };

/* Waking takes longer than a short call's round trip. So a caller whose last result came within
 * this time spins for the next, and one whose tasks are longer does not. */
#define QUICK_WAIT (200 * MICROSECOND)

/* After so long in the caller's own code, much may have arrived. */
#define LONG_ABSENCE MILLISECOND

/* A buffer that has grown beyond this is not kept for the next task. */
enum { KEPT_BUFFER_MAX = 4096 };

struct request {
    struct task_record task; /* first, so that a pointer to it can be cast */
    uint64_t id;
    const char *node;
    unsigned flags;
    struct buf data;
    struct buf errors;
};

TAILQ_HEAD(request_list, task_record);

struct falcon {
    struct setup setup;
    struct loop *loop;
    struct dispatch *dispatch;
    struct readiness *readiness; /* NULL until the caller asks for a descriptor */
    int64_t left_at;             /* when the loop last turned */
    int64_t due_at;              /* when the descriptor was last set to become readable */
    bool has_adaptive_spin;      /* no busy-poll was given */
    bool is_adding;              /* any output now is the reason for refusing the task */
    bool has_finished;
    uint64_t submitted;
    struct placement placement;
    struct buf required;
    struct request_list unfinished;
    struct request_list finished;
    struct request_list spare;
    struct falcon_result result;
    struct buf data; /* of that result */
    struct buf errors;
    struct buf notice;
    bool has_notice;

    struct context *contexts[CONTEXT_REGISTERS]; /* the most recent */
    struct context *context;                     /* one of them, or NULL */
    uint64_t contexts_made;
    struct buf worker_errors;
    struct buf taken_worker_errors;
};

static _Thread_local struct error last_error;

const char *falcon_error(void)
{
    return last_error.text;
}

static struct request *request_of(struct task_record *task)
{
    return (struct request *)task;
}

static void on_warning(void *context, const char *text)
{
    struct falcon *job = context;
    job->notice.size = 0;
    buf_add_text(&job->notice, text);
    job->has_notice = true;
}

/* Returns whether all of the data has fitted. */
static bool add_within_limit(struct buf *to, struct span data)
{
    size_t room = FALCON_DATA_MAX - to->size;
    buf_add(to, (struct span){data.data, MIN(data.size, room)});
    return data.size <= room;
}

static void on_worker_output(void *context, struct span data)
{
    struct falcon *job = context;
    if (!add_within_limit(&job->worker_errors, data))
        on_warning(job, "the workers' stderr is cut short, as 16 MiB of it is unread");
}

static bool on_output(void *context, struct task_record *task, int fd, struct span data,
                      struct error *error)
{
    struct falcon *job = context;
    struct request *request = request_of(task);
    if (task->is_function && (fd == STDOUT_FILENO || !task->is_for_worker || job->is_adding))
        buf_add(&request->data, data);
    else if (task->is_for_worker)
        on_worker_output(job, data);
    else if (!add_within_limit(fd == STDOUT_FILENO ? &request->data : &request->errors, data))
        request->flags |= FALCON_TRUNCATED;
    return true;
}

static void discard_output(struct task_record *task)
{
    struct request *request = request_of(task);
    request->data.size = request->errors.size = 0;
    request->flags = 0;
}

static bool on_finished(void *context, struct task_record *task, const char *node,
                        struct error *error)
{
    struct falcon *job = context;
    struct request *request = request_of(task);
    request->node = node;
    TAILQ_REMOVE(&job->unfinished, task, order_link);
    TAILQ_INSERT_TAIL(&job->finished, task, order_link);
    if (request->flags & FALCON_TRUNCATED) {
        AUTO_FREE char *text = mem_printf(
            "the output of the command with id %" PRIu64 " is cut short at 16 MiB", request->id);
        on_warning(job, text);
    }
    return true;
}

const char *falcon_notice(struct falcon *job)
{
    bool is_news = job->has_notice;
    job->has_notice = false;
    return is_news ? buf_text(&job->notice) : NULL;
}

static void swap(struct buf *a, struct buf *b)
{
    struct buf first = *a;
    *a = *b;
    *b = first;
}

static void empty(struct buf *buf)
{
    buf->size = 0;
    if (buf->capacity > KEPT_BUFFER_MAX)
        buf_free(buf);
}

/* Moves the bytes to `kept`, in place of those that were there, and returns them with a NUL. */
static const char *hand_over(struct buf *from, struct buf *kept)
{
    empty(kept);
    if (!from->size)
        return "";
    swap(from, kept);
    return buf_text(kept);
}

const char *falcon_worker_errors(struct falcon *job, size_t *size)
{
    *size = job->worker_errors.size;
    const char *errors = hand_over(&job->worker_errors, &job->taken_worker_errors);
    return *size ? errors : NULL;
}

static bool start(struct falcon *job, struct error *error)
{
    struct dispatch_options *options = &job->setup.options;
    job->loop = loop_create(error);
    if (!job->loop)
        return false;
    job->has_adaptive_spin = options->busy_poll_ns < 0;
    options->busy_poll_ns = MAX(options->busy_poll_ns, 0);
    job->left_at = clock_now();
    job->dispatch = dispatch_create(options, job->loop,
                                    (struct attempts_observer){.wrote = on_output,
                                                               .finished = on_finished,
                                                               .warn = on_warning,
                                                               .context = job,
                                                               .discard = discard_output,
                                                               .worker_wrote = on_worker_output,
                                                               .keeps_result_apart = true},
                                    error);
    return job->dispatch != NULL;
}

struct falcon *falcon_open_worker(const char *const *options, const struct falcon_worker *worker)
{
    struct falcon *job = mem_new(struct falcon);
    TAILQ_INIT(&job->unfinished);
    TAILQ_INIT(&job->finished);
    TAILQ_INIT(&job->spare);
    job->placement.tags = PLACEMENT_FUNCTIONS;
    if (setup_read(&job->setup, options, worker, &last_error) && start(job, &last_error))
        return job;
    falcon_close(job);
    return NULL;
}

struct falcon *falcon_open(const char *const *options)
{
    return falcon_open_worker(options, NULL);
}

static void free_requests(const struct request_list *list)
{
    FOR_EACH (TAILQ, task, list, order_link) {
        buf_free(&request_of(task)->data);
        buf_free(&request_of(task)->errors);
        task_destroy(task);
    }
}

void falcon_close(struct falcon *job)
{
    if (!job)
        return;
    dispatch_destroy(job->dispatch);
    readiness_destroy(job->readiness);
    loop_destroy(job->loop);
    free_requests(&job->unfinished);
    free_requests(&job->finished);
    free_requests(&job->spare);
    for (size_t i = 0; i < CONTEXT_REGISTERS; i++)
        context_release(job->contexts[i]);
    setup_free(&job->setup);
    buf_free(&job->required);
    buf_free(&job->data);
    buf_free(&job->errors);
    buf_free(&job->notice);
    buf_free(&job->worker_errors);
    buf_free(&job->taken_worker_errors);
    free(job);
}

static int status_of(bool succeeded)
{
    return succeeded ? 0 : -1;
}

/* Has the descriptor, if there is one, become readable by `deadline`. */
static void wake_by(struct falcon *job, int64_t deadline)
{
    if (!job->readiness)
        return;
    job->due_at = TAILQ_EMPTY(&job->finished) ? deadline : 0;
    readiness_set(job->readiness, job->due_at);
}

int falcon_fd(struct falcon *job)
{
    if (!job->readiness)
        job->readiness = readiness_create(job->loop, &last_error);
    return job->readiness ? readiness_fd(job->readiness) : -1;
}

unsigned falcon_slots(const struct falcon *job)
{
    return job->setup.options.limit;
}

size_t falcon_room(struct falcon *job)
{
    return dispatch_room(job->dispatch);
}

int falcon_place(struct falcon *job, int priority, const char *const *prefer,
                 const char *const *require)
{
    struct buf required = {0};
    bool valid = (priority >= 0 && priority < WIRE_PRIORITIES) ||
                 error_input(&last_error, "a priority is from 0 to %d", WIRE_PRIORITIES - 1);
    for (; valid && require && *require; require++)
        valid = placement_add_tag(&required, *require, &last_error);
    buf_free(valid ? &job->required : &required);
    if (!valid)
        return -1;
    job->required = required;
    job->placement =
        (struct placement){.tags = PLACEMENT_FUNCTIONS | placement_tags(buf_span(&required)),
                           .priority = (uint8_t)priority};
    for (; prefer && *prefer; prefer++)
        placement_prefer(&job->placement, span_of(*prefer));
    return 0;
}

static struct context *find_context(const struct falcon *job, struct span data)
{
    for (size_t i = 0; i < CONTEXT_REGISTERS; i++) {
        struct context *context = job->contexts[i];
        if (context && span_equal((struct span){context->data, context->size}, data))
            return context;
    }
    return NULL;
}

int falcon_set_context(struct falcon *job, const void *data, size_t size)
{
    if (!(job->setup.options.job.flags & MESSAGE_FRAMED))
        return status_of(error_input(&last_error, "only a framed worker can take a context"));
    if (size > FALCON_DATA_MAX)
        return status_of(
            error_input(&last_error, "the context has %zu bytes, and the limit is 16 MiB", size));
    job->context = data ? find_context(job, (struct span){data, size}) : NULL;
    if (job->context || !data)
        return 0;
    job->context = context_create(++job->contexts_made, (struct span){data, size});
    struct context **place = &job->contexts[context_register(job->context->number)];
    context_release(*place);
    *place = job->context;
    return 0;
}

/* A request that is used again keeps its buffers. */
static struct task_record *make_task(struct falcon *job, uint64_t id)
{
    struct task_record *task = TAILQ_FIRST(&job->spare);
    if (task)
        TAILQ_REMOVE(&job->spare, task, order_link);
    else
        task = &(mem_new(struct request))->task;
    request_of(task)->id = id;
    request_of(task)->flags = 0;
    task->is_function = task->is_for_worker = false;
    task->attempts = task->losses = task->excused_losses = task->node_failures = 0;
    task->seq = ++job->submitted;
    task->placement = job->placement;
    task->timeout_ns = 0;
    task->required.size = 0;
    if (job->required.size)
        buf_add(&task->required, buf_span(&job->required));
    return task;
}

static int add_task(struct falcon *job, struct task_record *task)
{
    TAILQ_INSERT_TAIL(&job->unfinished, task, order_link);
    task->submitted_at = clock_now();
    job->is_adding = true;
    dispatch_add(job->dispatch, task, task->submitted_at);
    job->is_adding = false;
    wake_by(job, 0);
    return job->submitted % FLUSH_EVERY ? 0 : falcon_flush(job);
}

static bool takes_tasks(const struct falcon *job)
{
    return (!job->has_finished || error_input(&last_error, "the job has been finished")) &&
           dispatch_check_features(job->dispatch, &last_error);
}

int falcon_submit(struct falcon *job, uint64_t id, const char *function, const void *argument,
                  size_t size)
{
    if (!takes_tasks(job))
        return -1;
    struct task_record *task = make_task(job, id);
    task_set_function(task, span_of(function), (struct span){argument, size});
    return add_task(job, task);
}

int falcon_submit_command(struct falcon *job, uint64_t id, const char *const *argv)
{
    if (!argv || !argv[0])
        return status_of(error_input(&last_error, "a command needs at least one word"));
    if (!job->setup.directory)
        return status_of(error_system(
            &last_error, "cannot tell the current directory, in which commands would run"));
    if (!takes_tasks(job))
        return -1;
    struct task_record *task = make_task(job, id);
    task->placement.tags = placement_tags(buf_span(&job->required));
    words_add_all(&task->argv, (char *const *)argv);
    return add_task(job, task);
}

int falcon_submit_input(struct falcon *job, uint64_t id, const void *input, size_t size)
{
    if (!job->setup.worker_argv.size)
        return status_of(
            error_input(&last_error, "the job has no worker; falcon_open_worker() names one"));
    if (!takes_tasks(job))
        return -1;
    struct task_record *task = make_task(job, id);
    task_set_worker_input(task, (struct span){input, size}, job->context);
    return add_task(job, task);
}

/* What has arrived is read before anything is judged overdue. A caller that waits for the
 * descriptor is not absent. */
static bool catch_up(struct falcon *job, int64_t now, struct error *error)
{
    dispatch_extend_deadline(job->dispatch, MAX(0, now - MAX(job->left_at, job->due_at)));
    job->left_at = now;
    return loop_catch_up(job->loop, error) && dispatch_check(job->dispatch, error);
}

static bool advance(struct falcon *job)
{
    int64_t deadline = NEVER;
    bool advanced = dispatch_advance(job->dispatch, &deadline, &last_error);
    wake_by(job, advanced ? deadline : 0);
    return advanced;
}

int falcon_flush(struct falcon *job)
{
    return status_of(catch_up(job, clock_now(), &last_error) && advance(job));
}

int falcon_finish(struct falcon *job)
{
    if (!dispatch_check_features(job->dispatch, &last_error))
        return -1;
    if (!TAILQ_EMPTY(&job->unfinished))
        return status_of(error_input(&last_error, "the job still has tasks without a result"));
    job->has_finished = true;
    return status_of(dispatch_finish(job->dispatch, job->loop, &last_error));
}

/* The caller may submit while it holds the result, so the result is moved out of its request. */
static const struct falcon_result *take_result(struct falcon *job)
{
    struct task_record *task = TAILQ_FIRST(&job->finished);
    struct request *request = request_of(task);
    TAILQ_REMOVE(&job->finished, task, order_link);
    TAILQ_INSERT_HEAD(&job->spare, task, order_link);
    job->result = (struct falcon_result){.id = request->id,
                                         .status = task->result.exit,
                                         .size = request->data.size,
                                         .node = request->node,
                                         .attempts = task->attempts,
                                         .wait_ns = task->wait_ns,
                                         .run_ns = task->result.run_ns,
                                         .errors_size = request->errors.size,
                                         .flags = request->flags};
    job->result.data = hand_over(&request->data, &job->data);
    job->result.errors = hand_over(&request->errors, &job->errors);
    empty(&task->argv);
    if (task->context)
        context_release(task->context);
    task->context = NULL;
    return &job->result;
}

static bool await_result(struct falcon *job, int64_t timeout_ns, struct error *error)
{
    int64_t now = clock_now();
    int64_t limit = timeout_ns < 0 || timeout_ns > NEVER / 2 ? NEVER : now + timeout_ns;
    if (now - job->left_at > LONG_ABSENCE && !catch_up(job, now, error))
        return false;
    do {
        int64_t deadline = NEVER;
        if (!dispatch_advance(job->dispatch, &deadline, error))
            return false;
        if (!TAILQ_EMPTY(&job->finished) || (limit == NEVER && TAILQ_EMPTY(&job->unfinished)))
            break;
        if (!loop_step(job->loop, clock_min(deadline, limit), error) ||
            !dispatch_check(job->dispatch, error))
            return false;
        job->left_at = clock_now();
    } while (TAILQ_EMPTY(&job->finished) && job->left_at < limit);
    bool was_quick = !TAILQ_EMPTY(&job->finished) &&
                     job->left_at - TAILQ_FIRST(&job->finished)->submitted_at < QUICK_WAIT;
    if (job->has_adaptive_spin)
        loop_set_busy_poll(job->loop, was_quick ? QUICK_WAIT : 0);
    return true;
}

int falcon_next(struct falcon *job, int64_t timeout_ns, const struct falcon_result **result)
{
    if (TAILQ_EMPTY(&job->finished)) {
        if (!await_result(job, timeout_ns, &last_error))
            return -1;
        /* What has arrived may have made more work. After a result, the caller is woken for it. */
        if (!TAILQ_EMPTY(&job->finished))
            wake_by(job, 0);
        else if (job->readiness && !advance(job))
            return -1;
    }
    *result = TAILQ_EMPTY(&job->finished) ? NULL : take_result(job);
    return *result != NULL;
}
