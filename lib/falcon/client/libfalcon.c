/* Implements falcon/falcon.h. The job's event loop runs only within the caller's calls. */

#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "base/options.h"
#include "falcon/client/dispatch.h"
#include "falcon/core/for_each.h"
#include "falcon/falcon.h"
#include "net/devargs.h"

/* Tasks are sent in batches of this size, so the cluster works on some while the caller makes
 * more. */
enum { FLUSH_EVERY = 16 * WIRE_FULL_LIST_MAX };

/* Waking takes longer than a short call's round trip. So a caller whose last result came within
 * this time spins for the next, and one whose tasks are longer does not. */
#define QUICK_WAIT (200 * MICROSECOND)

/* After so long in the caller's own code, much may have arrived. */
#define LONG_ABSENCE MILLISECOND

struct request {
    struct task_record task; /* first, so that a pointer to it can be cast */
    uint64_t id;
    const char *node;
    size_t size;
    char data[FALCON_RESULT_MAX + 1];
};

TAILQ_HEAD(request_list, task_record);

struct falcon {
    struct dispatch_options options;
    struct loop *loop;
    struct dispatch *dispatch;
    int64_t left_at;        /* when the loop last turned */
    bool has_adaptive_spin; /* no busy-poll was given */
    uint64_t submitted;
    struct placement placement;
    struct buf required;
    struct request_list unfinished;
    struct request_list finished;
    struct request_list spare;
    struct falcon_result result;
    char data[FALCON_RESULT_MAX + 1];
    struct buf notice;
    bool has_notice;
};

/* The options of falcon_open() that say where to find the switch. */
struct locations {
    const char *state_dir;
    const char *named_switch;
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

static bool on_output(void *context, struct task_record *task, int fd, struct span data,
                      struct error *error)
{
    struct request *request = request_of(task);
    size_t before = MIN(task->output_bytes - data.size, FALCON_RESULT_MAX);
    request->size = MIN(task->output_bytes, FALCON_RESULT_MAX);
    memcpy(request->data + before, data.data, request->size - before);
    return true;
}

static bool on_finished(void *context, struct task_record *task, const char *node,
                        struct error *error)
{
    struct falcon *job = context;
    request_of(task)->node = node;
    TAILQ_REMOVE(&job->unfinished, task, order_link);
    TAILQ_INSERT_TAIL(&job->finished, task, order_link);
    return true;
}

static void on_warning(void *context, const char *text)
{
    struct falcon *job = context;
    job->notice.size = 0;
    buf_add_text(&job->notice, text);
    job->has_notice = true;
}

const char *falcon_notice(struct falcon *job)
{
    bool is_news = job->has_notice;
    job->has_notice = false;
    return is_news ? buf_text(&job->notice) : NULL;
}

static bool set_option(struct dispatch_options *options, struct locations *locations,
                       const char *text, struct error *error)
{
    const struct options_entry entries[] = {
        {.name = "dir=", .set = options_set_text, .target = &locations->state_dir},
        {.name = "switch=", .set = options_set_text, .target = &locations->named_switch},
        {.name = "dpdk-port=", .set = devargs_set_option, .target = &options->dpdk_port},
        {.name = "busy-poll=", .set = options_set_duration, .target = &options->busy_poll_ns},
        {.name = "retries=", .set = options_set_u16, .target = &options->rules.retries},
        {.name = "lease=", .set = dispatch_set_lease, .target = &options->lease_ns},
        {.name = "timeout=", .set = options_set_timeout, .target = &options->timeout_ns},
        {.name = "queue-timeout=",
         .set = options_set_timeout,
         .target = &options->queue_timeout_ns},
    };
    if (strcmp(text, "at-most-once") == 0)
        return options->rules.at_most_once = true;
    for (const struct options_entry *each = entries; each < entries + ARRAY_LENGTH(entries); each++)
        if (span_starts_with(span_of(text), each->name))
            return each->set(each->target, text + strlen(each->name), error) ||
                   error_context(error, "%s", text);
    return error_input(error, "unknown option '%s'; falcon(3) lists them", text);
}

static bool start(struct falcon *job, const char *const *options, struct error *error)
{
    struct locations locations = {0};
    job->options.busy_poll_ns = -1;
    for (; options && *options; options++)
        if (!set_option(&job->options, &locations, *options, error))
            return false;
    if (job->options.rules.at_most_once && job->options.rules.retries)
        return error_input(error, "at-most-once and retries contradict each other");
    if (!state_dir_require_switch(locations.state_dir, locations.named_switch, "in FALCON_SWITCH",
                                  &job->options.target, &job->options.key, error))
        return false;
    job->loop = loop_create(error);
    if (!job->loop)
        return false;
    job->has_adaptive_spin = job->options.busy_poll_ns < 0;
    job->options.busy_poll_ns = MAX(job->options.busy_poll_ns, 0);
    job->left_at = clock_now();
    job->options.program = "falcon";
    job->options.job.type = MESSAGE_JOB;
    job->dispatch = dispatch_create(
        &job->options, job->loop,
        (struct attempts_observer){
            .wrote = on_output, .finished = on_finished, .warn = on_warning, .context = job},
        error);
    return job->dispatch != NULL;
}

struct falcon *falcon_open(const char *const *options)
{
    struct falcon *job = mem_new(struct falcon);
    TAILQ_INIT(&job->unfinished);
    TAILQ_INIT(&job->finished);
    TAILQ_INIT(&job->spare);
    job->placement.tags = PLACEMENT_FUNCTIONS;
    if (start(job, options, &last_error))
        return job;
    falcon_close(job);
    return NULL;
}

static void free_requests(const struct request_list *list)
{
    FOR_EACH (TAILQ, task, list, order_link)
        task_destroy(task);
}

void falcon_close(struct falcon *job)
{
    if (!job)
        return;
    dispatch_destroy(job->dispatch);
    loop_destroy(job->loop);
    free_requests(&job->unfinished);
    free_requests(&job->finished);
    free_requests(&job->spare);
    buf_free(&job->required);
    buf_free(&job->notice);
    free(job);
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

/* A request that is used again keeps its buffers. */
static struct request *make_request(struct falcon *job)
{
    struct task_record *task = TAILQ_FIRST(&job->spare);
    if (!task)
        return mem_new(struct request);
    TAILQ_REMOVE(&job->spare, task, order_link);
    task->argv.size = task->required.size = 0;
    task->attempts = task->losses = task->node_failures = 0;
    return request_of(task);
}

int falcon_submit(struct falcon *job, uint64_t id, const char *function, const void *argument,
                  size_t size)
{
    struct request *request = make_request(job);
    struct task_record *task = &request->task;
    request->id = id;
    task->seq = ++job->submitted;
    task->placement = job->placement;
    task->timeout_ns = 0;
    if (job->required.size)
        buf_add(&task->required, buf_span(&job->required));
    task_set_function(task, span_of(function), (struct span){argument, size});
    TAILQ_INSERT_TAIL(&job->unfinished, task, order_link);
    task->submitted_at = clock_now();
    dispatch_add(job->dispatch, task, task->submitted_at);
    return job->submitted % FLUSH_EVERY ? 0 : falcon_flush(job);
}

/* What has arrived is read before anything is judged overdue. */
static bool catch_up(struct falcon *job, int64_t now, struct error *error)
{
    dispatch_extend_deadline(job->dispatch, now - job->left_at);
    job->left_at = now;
    return loop_catch_up(job->loop, error) && dispatch_check(job->dispatch, error);
}

int falcon_flush(struct falcon *job)
{
    return catch_up(job, clock_now(), &last_error) &&
                   dispatch_advance(job->dispatch, &(int64_t){0}, &last_error)
               ? 0
               : -1;
}

/* The caller may submit while it holds the result, so the result is copied out of its request. */
static const struct falcon_result *take_result(struct falcon *job)
{
    struct task_record *task = TAILQ_FIRST(&job->finished);
    const struct request *request = request_of(task);
    TAILQ_REMOVE(&job->finished, task, order_link);
    TAILQ_INSERT_HEAD(&job->spare, task, order_link);
    size_t size = task->output_bytes ? request->size : 0;
    if (size)
        memcpy(job->data, request->data, size);
    job->data[size] = '\0';
    job->result = (struct falcon_result){request->id,   task->result.exit,  job->data,
                                         size,          request->node,      task->attempts,
                                         task->wait_ns, task->result.run_ns};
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
    if (TAILQ_EMPTY(&job->finished) && !await_result(job, timeout_ns, &last_error))
        return -1;
    *result = TAILQ_EMPTY(&job->finished) ? NULL : take_result(job);
    return *result != NULL;
}
