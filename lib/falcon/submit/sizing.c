#include "falcon/submit/sizing.h"

#include <inttypes.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/mem.h"

#define MIB (UINT64_C(1) << 20)
#define GIB (UINT64_C(1) << 30)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)

/* In a shorter run, the start of the process decides how many cpus it seems to use. */
#define CPUS_RUN_MIN (250 * MILLISECOND)

/* A request's group is its bit length and its next two bits. */
enum { GROUPS = 256 };

/* A request is too small if the use exceeds it by a tenth, and by `shortfall`. It is too large if
 * it is `factor` times the use, and exceeds it by `waste`. */
static const struct rule {
    uint64_t shortfall;
    uint64_t factor;
    uint64_t waste;
} rules[] = {
    [SIZING_CPUS] = {SIZING_CPU / 2, 3, SIZING_CPU + 1},
    [SIZING_MEMORY] = {16 * MIB, 4, 128 * MIB},
    [SIZING_TIME] = {SECOND / 2, 4, MINUTE},
};

struct group {
    uint64_t tasks;
    uint64_t least_requested;
    uint64_t most_requested;
    uint64_t most_used;
    uint64_t exceeded; /* the tasks for which the request was too small */
    uint64_t killed;
    bool has_success; /* a task that fails may not have got far enough to tell */
};

struct sizing {
    struct sizing_totals totals;
    struct group groups[SIZING_RESOURCES][GROUPS];
};

struct sizing *sizing_create(void)
{
    return mem_new(struct sizing);
}

void sizing_destroy(struct sizing *sizing)
{
    free(sizing);
}

static size_t group_of(uint64_t requested)
{
    int shift = 61 - __builtin_clzll(requested | 4);
    return 4 * (size_t)shift + (requested >> shift);
}

static void add_use(struct sizing *sizing, enum sizing_resource resource, uint64_t requested,
                    uint64_t used, const struct task_record *task)
{
    struct group *group = &sizing->groups[resource][group_of(requested)];
    uint64_t given = resource == SIZING_CPUS ? MAX(requested, SIZING_CPU) : requested;
    bool was_killed = resource == SIZING_MEMORY && task->result.cause == CAUSE_OUT_OF_MEMORY;
    group->least_requested = group->tasks++ ? MIN(group->least_requested, requested) : requested;
    group->most_requested = MAX(group->most_requested, requested);
    group->most_used = MAX(group->most_used, used);
    group->exceeded +=
        was_killed || (given && used >= given + MAX(given / 10, rules[resource].shortfall));
    group->killed += was_killed;
    group->has_success |= !task_failed(task);
}

void sizing_add(struct sizing *sizing, const struct task_record *task)
{
    static const struct amounts nothing;
    const struct amounts *needs = task->needs ? task->needs : &nothing;
    const struct task_result *result = &task->result;
    if (needs->time_ns && result->run_ns > 0)
        add_use(sizing, SIZING_TIME, (uint64_t)needs->time_ns, (uint64_t)result->run_ns, task);
    if (!result->max_rss_bytes)
        return;
    sizing->totals.cpu_ns += MIN(result->cpu_ns, INT64_MAX - sizing->totals.cpu_ns);
    sizing->totals.max_rss_bytes = MAX(sizing->totals.max_rss_bytes, result->max_rss_bytes);
    add_use(sizing, SIZING_MEMORY, needs->memory_bytes, result->max_rss_bytes, task);
    if (result->run_ns >= CPUS_RUN_MIN)
        add_use(sizing, SIZING_CPUS, (uint64_t)needs->cpus * SIZING_CPU,
                (uint64_t)(result->cpu_ns / (result->run_ns / SIZING_CPU)), task);
}

struct sizing_totals sizing_totals(const struct sizing *sizing)
{
    return sizing->totals;
}

/* Rounds up to a whole number of `small`, or of `large` once that costs under a third. */
static uint64_t round_up(uint64_t value, uint64_t small, uint64_t large)
{
    uint64_t unit = value >= 3 * large ? large : small;
    return MAX(1, howmany(value, unit)) * unit;
}

/* Memory and time get a margin. What a killed task would have used is unknown, so it gets twice. */
static uint64_t suggest(enum sizing_resource resource, const struct group *group)
{
    uint64_t used = group->most_used;
    if (resource == SIZING_CPUS)
        return MAX(1, (used + SIZING_CPU * 3 / 4) / SIZING_CPU) * SIZING_CPU;
    if (resource == SIZING_TIME) {
        uint64_t time = MIN(used + used / 2, AMOUNTS_TIME_MAX_S * SECOND);
        return time < HOUR ? round_up(time, SECOND, MINUTE) : round_up(time, MINUTE, HOUR);
    }
    uint64_t bytes = group->killed ? 2 * MAX(used, group->most_requested) : used + used / 4;
    return round_up(MIN(bytes, AMOUNTS_MEMORY_MAX), 32 * MIB, GIB);
}

static bool is_too_large(const struct rule *rule, const struct group *group)
{
    return group->has_success && group->most_used <= group->least_requested / rule->factor &&
           group->least_requested - group->most_used >= rule->waste;
}

bool sizing_next_advice(const struct sizing *sizing, size_t *cursor, struct sizing_advice *advice)
{
    while (*cursor < (size_t)SIZING_RESOURCES * GROUPS) {
        enum sizing_resource resource = (enum sizing_resource)(*cursor / GROUPS);
        const struct group *group = &sizing->groups[resource][(*cursor)++ % GROUPS];
        if (!group->exceeded && !is_too_large(&rules[resource], group))
            continue;
        *advice = (struct sizing_advice){.resource = resource,
                                         .is_too_small = group->exceeded > 0,
                                         .tasks = group->exceeded ? group->exceeded : group->tasks,
                                         .killed = group->killed,
                                         .requested = group->most_requested,
                                         .used = group->most_used,
                                         .suggested = suggest(resource, group)};
        return true;
    }
    return false;
}

static void describe_amount(enum sizing_resource resource, uint64_t amount, struct buf *out)
{
    double seconds = clock_seconds((int64_t)amount);
    if (resource == SIZING_MEMORY)
        amounts_describe_memory(amount, out);
    else if (resource == SIZING_CPUS)
        buf_printf(out, "%.*f cpu%s", amount % SIZING_CPU ? 1 : 0, (double)amount / SIZING_CPU,
                   amount == SIZING_CPU ? "" : "s");
    else if (amount < 2 * MINUTE)
        buf_printf(out, "%.3g s", seconds);
    else if (amount < 2 * HOUR)
        buf_printf(out, "%.3g min", seconds / 60);
    else
        buf_printf(out, "%.3g h", seconds / 3600);
}

void sizing_describe(const struct sizing_advice *advice, struct buf *out)
{
    static const char *const names[] = {"cpus", "memory", "time"};
    buf_printf(out, "the request for %s was too %s: %" PRIu64 " task%s asked for ",
               names[advice->resource], advice->is_too_small ? "small" : "large", advice->tasks,
               advice->tasks == 1 ? "" : "s");
    if (advice->requested)
        describe_amount(advice->resource, advice->requested, out);
    else
        buf_add_text(out, "none");
    buf_add_text(out, advice->is_too_small ? " and used up to " : " and used at most ");
    describe_amount(advice->resource, advice->used, out);
    if (advice->killed)
        buf_printf(out, ", and %" PRIu64 " ran out of memory", advice->killed);
    buf_add_text(out, "; try ");
    sizing_write_option(advice, out);
}

void sizing_write_option(const struct sizing_advice *advice, struct buf *out)
{
    static const struct {
        enum sizing_resource resource;
        uint64_t size;
        const char *suffix;
    } units[] = {{SIZING_CPUS, SIZING_CPU, ""}, {SIZING_MEMORY, GIB, "G"},
                 {SIZING_MEMORY, MIB, "M"},     {SIZING_TIME, HOUR, "h"},
                 {SIZING_TIME, MINUTE, "m"},    {SIZING_TIME, SECOND, "s"}};
    static const char *const options[] = {"--cpus", "--memory", "--time-request"};
    for (size_t i = 0; i < ARRAY_LENGTH(units); i++) {
        if (units[i].resource == advice->resource && advice->suggested % units[i].size == 0) {
            buf_printf(out, "%s %" PRIu64 "%s", options[advice->resource],
                       advice->suggested / units[i].size, units[i].suffix);
            return;
        }
    }
}
