/* The task_events table of Google's cluster trace of 2011. A task is made of three events: its
 * submission, its start and its finish. Events are sorted by time first, so that the parts of the
 * table may come in any order, and only the tasks that are alive at one time are in memory. */
#include <string.h>
#include <sys/queue.h>

#include "base/decimal.h"
#include "base/idmap.h"
#include "base/mem.h"
#include "trace/formats/reader.h"

enum { TIME, MISSING, JOB, INDEX, TYPE = 5, USER, PRIORITY = 8, CPU, MEMORY, COLUMN_COUNT = 13 };
enum type { SUBMIT, SCHEDULE, EVICT, FAIL, FINISH, KILL, LOST, UPDATE_PENDING, UPDATE_RUNNING };

static const char began_before[] = "the task was submitted before the trace begins";
static const char never_ends[] = "the task has not finished when the trace ends";

static const char *const reasons[] = {
    [EVICT] = "the attempt was evicted",
    [FAIL] = "the attempt failed",
    [FINISH] = "the task finished without being scheduled",
    [KILL] = "the attempt was killed",
    [LOST] = "the attempt was lost",
    [UPDATE_PENDING] = "the event only updates a task",
    [UPDATE_RUNNING] = "the event only updates a task",
};

/* A record in the sorter is a row with the event's names and requests, and then this. */
struct event {
    uint64_t line;
    uint32_t type;
    uint32_t is_made_up; /* Google added it, because a record was missing */
};

/* The events of a task since it was last submitted. */
struct attempt {
    LIST_ENTRY(attempt) link;
    uint64_t key;
    uint64_t line;
    uint64_t events;
    int64_t submit; /* 0 if it is unknown */
    int64_t start;  /* likewise */
    bool has_made_up_event;
};

struct attempts {
    struct idmap by_task;
    LIST_HEAD(, attempt) all;
};

static bool recognise(struct reader *reader)
{
    return reader_matches(reader, "wnwwnw*nnnnnn");
}

static bool parse(struct reader *reader, struct event *event, struct row *row)
{
    const struct span *cells = reader->table.row.cells;
    int64_t type = 0;
    int64_t priority = 0;
    if (reader->table.row.count < COLUMN_COUNT || csv_width(&reader->table.row) > COLUMN_COUNT)
        return reader_skip(reader, "the row does not have 13 cells");
    if (!decimal_parse_whole(cells[TYPE], &type) || type < SUBMIT || type > UPDATE_RUNNING)
        return reader_skip_value(reader, "the event's type is not from 0 to 8", cells[TYPE]);
    if (!cells[JOB].size || !cells[INDEX].size)
        return reader_skip(reader, "the job or the task's index is missing");
    if (span_is(cells[TIME], "9223372036854775807"))
        return reader_skip(reader, never_ends);
    if (cells[PRIORITY].size &&
        (!decimal_parse_whole(cells[PRIORITY], &priority) || priority != (int32_t)priority))
        return reader_skip_value(reader, "the priority is not a whole number", cells[PRIORITY]);
    *event = (struct event){reader->source.line, (uint32_t)type, cells[MISSING].size > 0};
    *row = (struct row){.job = cells[JOB],
                        .task = cells[INDEX],
                        .user = cells[USER],
                        .priority = (int32_t)priority};
    return reader_time(reader, cells[TIME], 3, &row->submit) &&
           reader_amount(reader, cells[CPU], &row->cpus) &&
           reader_amount(reader, cells[MEMORY], &row->memory);
}

static void collect_events(struct reader *reader, struct sorter *events)
{
    AUTO(buf_free) struct buf record = {0};
    struct event event = {0};
    struct row row = {0};
    while (reader_next_row(reader)) {
        if (!parse(reader, &event, &row))
            continue;
        if (event.type < UPDATE_PENDING)
            reader->used_line = event.line;
        row_encode(&row, &record);
        buf_add(&record, (struct span){(const char *)&event, sizeof event});
        sorter_add(events, row.submit, buf_span(&record));
    }
}

static struct attempt *begin_attempt(struct attempts *attempts, uint64_t key, uint64_t line)
{
    struct attempt *attempt = mem_new(struct attempt);
    *attempt = (struct attempt){.key = key, .line = line};
    idmap_put(&attempts->by_task, key, attempt);
    LIST_INSERT_HEAD(&attempts->all, attempt, link);
    return attempt;
}

/* Frees an attempt. If there is a `reason`, the attempt's events are counted as left out. */
static void end_attempt(struct reader *reader, struct attempts *attempts, struct attempt *attempt,
                        const char *reason)
{
    if (reason)
        skip_counts_add(&reader->origin.left_out, attempt->submit ? reason : began_before,
                        attempt->line, attempt->events);
    idmap_remove(&attempts->by_task, attempt->key);
    LIST_REMOVE(attempt, link);
    free(attempt);
}

/* `row->submit` is the time of the event. */
static void apply_event(struct reader *reader, struct attempts *attempts, const struct event *event,
                        struct row *row)
{
    enum type type = (enum type)event->type;
    uint64_t key = random_mix(row_hash(row->job)) + row_hash(row->task);
    struct attempt *attempt = idmap_get(&attempts->by_task, key);
    if (attempt && type == SUBMIT)
        end_attempt(reader, attempts, attempt, "the attempt has no end");
    if (!attempt || type == SUBMIT)
        attempt = begin_attempt(attempts, key, reader->source.line);
    attempt->events++;
    attempt->has_made_up_event |= event->is_made_up > 0;
    if (type == SUBMIT) {
        attempt->submit = row->submit;
    } else if (type == SCHEDULE) {
        attempt->start = row->submit;
    } else if (type == FINISH && attempt->submit && attempt->start) {
        row->duration = row->submit - attempt->start;
        row->submit = attempt->submit;
        if (attempt->has_made_up_event)
            reader_doubt(reader,
                         "the trace lost one of its events, and has an estimate of the time");
        reader_add(reader, row);
        end_attempt(reader, attempts, attempt, NULL);
    } else {
        end_attempt(reader, attempts, attempt, reasons[type]);
    }
}

static void join_events(struct reader *reader, struct sorter *events)
{
    struct attempts attempts = {0};
    struct event event;
    struct row row;
    for (struct span record; sorter_next(events, &row.submit, &record);) {
        record.size -= sizeof event;
        memcpy(&event, record.data + record.size, sizeof event);
        row_decode(record, &row);
        reader->source.line = event.line;
        if (event.type >= UPDATE_PENDING)
            reader_skip(reader, reasons[event.type]);
        else
            apply_event(reader, &attempts, &event, &row);
    }
    for (struct attempt *attempt = LIST_FIRST(&attempts.all), *next; attempt; attempt = next) {
        next = LIST_NEXT(attempt, link);
        end_attempt(reader, &attempts, attempt, never_ends);
    }
    idmap_free(&attempts.by_task);
}

static void read_all(struct reader *reader)
{
    struct sorter *events = sorter_create(SORTER_BATCH);
    collect_events(reader, events);
    if (!reader->source.failed && sorter_finish(events, reader->source.error))
        join_events(reader, events);
    reader->source.failed = reader->source.failed || !sorter_check(events, reader->source.error);
    sorter_destroy(events);
}

const struct reader_format format_google2011 = {"google2011",
                                                "the 13 columns of the task_events table",
                                                recognise,
                                                read_all,
                                                .takes_decimal_commas = true,
                                                .rules.starts_at_zero = true};
