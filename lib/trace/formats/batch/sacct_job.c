#include "trace/formats/batch/sacct_job.h"

#include <math.h>

#include "base/clock.h"
#include "base/decimal.h"
#include "base/mem.h"
#include "base/scan.h"
#include "io/field.h"
#include "trace/formats/batch/job.h"

static const double mebibyte = 1 << 20;

/* In a log of fixed widths, a + ends a text that was too long for its column. */
static bool is_cut(struct span text)
{
    return field_take_suffix(&text, "+");
}

/* A step has no user, partition or time limit of its own. */
static bool looks_like_step(const struct sacct_layout *layout, const struct span *fields,
                            bool *is_certain)
{
    static const enum sacct_field signs[] = {SACCT_PARTITION, SACCT_LIMIT, SACCT_LIMIT_MINUTES,
                                             SACCT_USER};
    *is_certain = true;
    for (size_t i = 0; i < ARRAY_LENGTH(signs); i++)
        if (sacct_layout_has(layout, signs[i]))
            return !fields[signs[i]].size;
    *is_certain = span_is(fields[SACCT_NAME], "batch") || span_is(fields[SACCT_NAME], "extern");
    return *is_certain;
}

static bool is_job(struct reader *reader, const struct sacct_layout *layout,
                   const struct span *fields, struct span id)
{
    bool is_step = field_has(id, '.');
    bool is_certain = true;
    if (!is_step && (!id.size || is_cut(id)))
        is_step = looks_like_step(layout, fields, &is_certain);
    if (is_step)
        return reader_skip(reader, "the row is a step of a job, which sacct -X leaves out");
    if (!is_certain && id.size)
        return reader_skip_value(
            reader, "the id is cut short, so the row may be a job or a step; run sacct with -P",
            id);
    if (!is_certain)
        reader_note(reader, "the log has no JobID, so any steps in it are taken for jobs");
    return true;
}

static bool is_unknown(struct span date)
{
    return span_is(date, "None") || span_is(date, "Unknown");
}

static bool has_run(struct reader *reader, const struct span *fields, struct span id)
{
    struct span state = fields[SACCT_STATE];
    if (field_has(id, '[') || is_unknown(fields[SACCT_START]) || span_is(state, "PENDING") ||
        span_is(state, "REVOKED"))
        return reader_skip(reader, JOB_NEVER_STARTED);
    if (is_unknown(fields[SACCT_END]) || span_is(state, "RUNNING") || span_is(state, "SUSPENDED"))
        return reader_skip(reader, "the job has not finished");
    return true;
}

static bool read_date(struct reader *reader, struct span text, int64_t *ns)
{
    *ns = JOB_NO_TIME;
    return !text.size || is_unknown(text) || sacct_layout_parse_date(text, ns) ||
           reader_skip_value(reader, "a date is not as in 2024-03-01T09:30:00", text);
}

/* The first job decides for the log. */
static bool check_not_days(struct reader *reader, int64_t submit)
{
    return reader->used_line || !field_may_be_days(submit) ||
           source_fail(&reader->source, "the date may be a spreadsheet's count of days; save the "
                                        "dates as in 2024-03-01T09:30:00");
}

/* A fraction is refused, since it may be a spreadsheet's share of a day. */
static bool parse_elapsed(struct span text, int64_t *ns)
{
    return (field_parse_clock(text, ns) ||
            (reader_is_whole(text) && decimal_parse(text, 9, ns) && *ns >= 0)) &&
           *ns <= TRACE_TIME_MAX;
}

/* Elapsed is preferred to the dates, which are local, and jump when the clocks change. */
static bool read_times(struct reader *reader, const struct span *fields, struct row *row,
                       struct job_times *times)
{
    int64_t end = 0;
    int64_t wait = 0;
    if (!read_date(reader, fields[SACCT_SUBMIT], &times->submit) ||
        !read_date(reader, fields[SACCT_ELIGIBLE], &times->eligible) ||
        !read_date(reader, fields[SACCT_START], &times->start) ||
        !read_date(reader, fields[SACCT_END], &end))
        return false;
    times->submit = times->submit == JOB_NO_TIME ? times->eligible : times->submit;
    if (times->submit == JOB_NO_TIME)
        return reader_skip(reader, "the submit time is unknown");
    if (!parse_elapsed(fields[SACCT_ELAPSED], &row->duration)) {
        if (times->start == JOB_NO_TIME || end == JOB_NO_TIME)
            return reader_skip_value(reader, "the elapsed time is not as in 1-02:30:00",
                                     fields[SACCT_ELAPSED]);
        row->duration = end - times->start;
    }
    if (times->start == JOB_NO_TIME && parse_elapsed(fields[SACCT_WAIT], &wait))
        times->start = (times->eligible == JOB_NO_TIME ? times->submit : times->eligible) + wait;
    else if (times->start == JOB_NO_TIME && end != JOB_NO_TIME)
        times->start = end - row->duration;
    return check_not_days(reader, times->submit);
}

static bool read_limit(struct reader *reader, const struct span *fields, int64_t *limit)
{
    struct span clock = fields[SACCT_LIMIT], minutes = fields[SACCT_LIMIT_MINUTES];
    int64_t count = 0;
    if (!sacct_layout_is_unset(clock))
        return field_parse_clock(clock, limit) ||
               reader_skip_value(reader, "the time limit is not as in 1-02:30:00", clock);
    if (sacct_layout_is_unset(minutes))
        return true;
    if (!decimal_parse_whole(minutes, &count) || count < 0)
        return reader_skip_value(reader, "the time limit is not a number of minutes", minutes);
    /* Slurm's marks for no limit are the two largest numbers of 32 bits. */
    *limit = count <= TRACE_TIME_MAX / (60 * SECOND) ? count * 60 * SECOND : 0;
    return true;
}

/* Returns a list of resources without its last item, if that was cut short. */
static struct span whole_items(struct span list)
{
    if (is_cut(list))
        list.size = field_has(list, ',') ? span_find_last(list, ',') : 0;
    return list;
}

static struct span first_filled(const struct span *choices, size_t count)
{
    size_t i = 0;
    while (i < count - 1 && sacct_layout_is_unset(choices[i]))
        i++;
    return choices[i];
}

/* Returns what was allocated or else what was asked for, from a column or else from a list. */
static struct span find_count(const struct span *fields, enum sacct_field given,
                              enum sacct_field asked, const char *name)
{
    const struct span choices[] = {
        fields[given], field_find(whole_items(fields[SACCT_TRES]), ',', name), fields[asked],
        field_find(whole_items(fields[SACCT_TRES_ASKED]), ',', name)};
    return first_filled(choices, ARRAY_LENGTH(choices));
}

/* Before Slurm 21.08, ReqMem ends in c or n, for each cpu or node. Some versions print the former
 * as the latter, with the flag 2^31 or 2^63 added to the mebibytes. 0 asks for all of a node's. */
static bool parse_memory_asked(struct span text, const struct row *row, double *memory)
{
    bool is_by_cpu = field_take_suffix(&text, "c");
    bool is_by_node = !is_by_cpu && field_take_suffix(&text, "n");
    if (!text.size || span_is(text, "0?"))
        return true;
    if (!field_parse_amount(text, mebibyte, memory))
        return false;
    if (*memory >= 0x1p31 * mebibyte) {
        *memory = *memory < 0x1p32 * mebibyte ? *memory - 0x1p31 * mebibyte : 0;
        is_by_cpu = true;
    }
    *memory *= fmax(1, is_by_cpu ? row->cpus : is_by_node ? row->batch.nodes : 1);
    return true;
}

static bool read_memory(struct reader *reader, const struct span *fields, struct row *row)
{
    struct span memory = field_find(whole_items(fields[SACCT_TRES]), ',', "mem");
    if (!memory.size)
        memory = field_find(whole_items(fields[SACCT_TRES_ASKED]), ',', "mem");
    return (memory.size ? field_parse_amount(memory, mebibyte, &row->memory)
                        : parse_memory_asked(fields[SACCT_MEMORY_ASKED], row, &row->memory)) ||
           reader_skip_value(reader, "the memory is not as in 64G",
                             memory.size ? memory : fields[SACCT_MEMORY_ASKED]);
}

/* gres/gpu=4 is the total. Without it, the types such as gres/gpu:a100=2 are added up. */
static bool count_tres_gpus(struct span list, double *gpus)
{
    struct span total = field_find(list, ',', "gres/gpu");
    if (total.size)
        return field_parse_amount(total, 1, gpus);
    for (struct span item, type; span_split(&list, ',', &item);) {
        double count = 0;
        if (scan_text(&item, "gres/gpu:") &&
            !(span_split(&item, '=', &type) && field_parse_amount(item, 1, &count)))
            return false;
        *gpus += count;
    }
    return true;
}

/* Before Slurm 20.11, GPUs are listed as gpu, gpu:2, gpu:k80 or gpu:k80:2. Some versions write the
 * number by which Slurm knows the name. */
static double count_gres_item(struct span item)
{
    struct span name = {item.data, span_find(item, ':')};
    double count = 1;
    if (!span_is(name, "gpu") && !span_is(name, "7696487"))
        return 0;
    bool has_count = name.size < item.size &&
                     decimal_parse_real(span_skip(item, span_find_last(item, ':') + 1), &count);
    return has_count ? fabs(count) : 1;
}

/* A count is for each of `nodes`, unless a prefix such as PER_JOB: has come before it. */
static double count_gres_gpus(struct reader *reader, struct span list, double nodes)
{
    double gpus = 0;
    bool is_for_job = false, is_vague = false, has_vague = false;
    for (struct span item, scope; span_split(&list, ',', &item);) {
        if (span_starts_with(item, "PER_") && span_split(&item, ':', &scope)) {
            is_for_job = span_is(scope, "PER_JOB");
            is_vague = !is_for_job && !span_is(scope, "PER_NODE");
        }
        double count = count_gres_item(item);
        has_vague |= is_vague && count > 0;
        gpus += count * (is_for_job ? 1 : nodes);
    }
    if (has_vague)
        reader_doubt(reader, "its GPUs are for each task or socket, of which one on each node is "
                             "assumed; add AllocTRES to the log");
    return gpus;
}

static bool read_gpus(struct reader *reader, const struct span *fields, double nodes, double *gpus)
{
    for (enum sacct_field list = SACCT_TRES; list <= SACCT_TRES_ASKED && *gpus == 0; list++)
        if (!count_tres_gpus(whole_items(fields[list]), gpus))
            return reader_skip_value(reader, "the GPUs are not a number", fields[list]);
    if (*gpus == 0)
        *gpus = count_gres_gpus(reader, whole_items(fields[SACCT_GRES]), 1);
    if (*gpus == 0)
        *gpus = count_gres_gpus(reader, whole_items(fields[SACCT_GRES_ASKED]), fmax(1, nodes));
    return true;
}

/* What follows --wrap is the job's own command, in which the option would be srun's. */
static bool is_exclusive(const struct span *fields)
{
    struct span word;
    for (struct span rest = fields[SACCT_COMMAND];
         scan_word(&rest, &word) && !span_starts_with(word, "--wrap");)
        if (span_is(word, "--exclusive"))
            return true;
    return false;
}

static bool read_resources(struct reader *reader, const struct sacct_layout *layout,
                           const struct span *fields, struct row *row)
{
    struct span cpus = find_count(fields, SACCT_CPUS, SACCT_CPUS_ASKED, "cpu");
    struct span nodes = find_count(fields, SACCT_NODES, SACCT_NODES_ASKED, "node");
    bool is_list_cut = is_cut(fields[SACCT_TRES]) || is_cut(fields[SACCT_GRES]) ||
                       (!fields[SACCT_TRES].size && is_cut(fields[SACCT_TRES_ASKED]));
    double node_count = 0;
    double gpus = 0;
    if (!cpus.size && is_list_cut)
        return reader_skip(reader, "the list of resources is cut short; run sacct with -P");
    if (!cpus.size && sacct_layout_has(layout, SACCT_TRES) && !row->duration)
        return reader_skip(reader, JOB_NEVER_STARTED);
    if ((cpus.size || sacct_layout_has(layout, SACCT_CPUS)) &&
        !field_parse_amount(cpus, 1, &row->cpus))
        return reader_skip_value(reader, "the cpus are not a number", cpus);
    if (cpus.size && row->cpus == 0)
        return reader_skip(reader, JOB_NEVER_STARTED);
    if (nodes.size && !field_parse_amount(nodes, 1, &node_count))
        return reader_skip_value(reader, "the nodes are not a number", nodes);
    if (is_list_cut)
        reader_doubt(reader, "its list of resources is cut short, and may hide memory and GPUs; "
                             "run sacct with -P");
    if (!cpus.size &&
        (sacct_layout_has(layout, SACCT_TRES) || sacct_layout_has(layout, SACCT_TRES_ASKED)))
        reader_doubt(reader, "its cpus are unknown, so it is given one on each node");
    row->cpus = cpus.size || node_count <= 1 ? row->cpus : node_count;
    row->batch.is_exclusive = is_exclusive(fields);
    return read_gpus(reader, fields, node_count, &gpus) &&
           job_set_counts(reader, row, gpus, node_count) && read_memory(reader, fields, row);
}

static bool read_priority(struct reader *reader, struct span text, int64_t *priority)
{
    return sacct_layout_is_unset(text) || decimal_parse_whole(text, priority) ||
           reader_skip_value(reader, "the priority is not a whole number", text);
}

static bool ended_in_queue(const struct row *row, struct span state)
{
    return !row->duration && (span_starts_with(state, "CANCELLED") || span_is(state, "DEADLINE") ||
                              span_is(state, "BOOT_FAIL"));
}

void sacct_job_add(struct reader *reader, const struct sacct_layout *layout,
                   const struct span fields[SACCT_FIELD_COUNT])
{
    struct span id = fields[SACCT_ID];
    if (fields[SACCT_RAW_ID].size && (!id.size || (is_cut(id) && !field_has(id, '['))))
        id = fields[SACCT_RAW_ID];
    struct row row = {.user = fields[SACCT_USER], .batch.partition = fields[SACCT_PARTITION]};
    struct job_times times;
    if (!is_job(reader, layout, fields, id) || !has_run(reader, fields, id) ||
        !read_times(reader, fields, &row, &times) ||
        (ended_in_queue(&row, fields[SACCT_STATE]) && !reader_skip(reader, JOB_NEVER_STARTED)) ||
        !read_limit(reader, fields, &row.batch.requested) ||
        !read_priority(reader, fields[SACCT_PRIORITY], &row.priority) ||
        !read_resources(reader, layout, fields, &row))
        return;
    job_set_times(reader, &row, times);
    /* Older versions give a job that is cancelled in the queue a start, and the cpus it asked for.
     */
    if (!row.duration && !fields[SACCT_STATE].size && !fields[SACCT_TRES].size)
        reader_doubt(reader,
                     "it took no time, so it may have been cancelled in the queue; add State "
                     "or AllocTRES to the log");
    if (field_has(id, '+') && !is_cut(id))
        reader_doubt(reader, "it is one part of a heterogeneous job, and starts by itself");
    /* 123_4 is task 4 of the array 123. */
    row.task = is_cut(id) ? span_of("") : id;
    if (!span_split(&row.task, '_', &row.job))
        row.job = reader_name_by_line(reader, is_cut(id) ? "line" : "");
    reader_add(reader, &row);
}
