/* The accounting log of OpenPBS, PBS Professional and TORQUE. Each line is an event, and that of a
 * job's end says all that is needed. */
#include <math.h>

#include "base/clock.h"
#include "base/decimal.h"
#include "base/mem.h"
#include "base/scan.h"
#include "io/field.h"
#include "trace/formats/batch/job.h"

enum key {
    USER,
    QUEUE,
    CREATED,
    QUEUED,
    ELIGIBLE,
    START,
    END,
    HOSTS,
    VNODES,
    GPU_LIST,
    CPUS,
    PROCESSES,
    NGPUS,
    GPUS,
    GPU,
    MEMORY,
    PROCESS_MEMORY,
    NODE_SPEC,
    SIZE,
    GRES,
    CHUNKS,
    PLACE,
    ACCESS,
    LIMIT,
    TIME_USED,
    CRAY_WIDTH,
    CRAY_DEPTH,
    CRAY_NODES,
    TASK_REQUEST,
    KEY_COUNT,
};

#define ASKED "Resource_List."

static const struct {
    const char *name;
    enum key key;
} keys[] = {
    {"user", USER},
    {"queue", QUEUE},
    {"ctime", CREATED},
    {"qtime", QUEUED},
    {"etime", ELIGIBLE},
    {"start", START},
    {"end", END},
    {"exec_host", HOSTS},
    {"exec_vnode", VNODES},
    {"exec_gpus", GPU_LIST},
    {ASKED "ncpus", CPUS},
    {ASKED "procs", PROCESSES},
    {ASKED "ngpus", NGPUS},
    {ASKED "gpus", GPUS},
    {ASKED "gpu", GPU},
    {ASKED "mem", MEMORY},
    {ASKED "pmem", PROCESS_MEMORY},
    {ASKED "nodes", NODE_SPEC},
    {ASKED "size", SIZE},
    {ASKED "gres", GRES},
    {ASKED "nodect", CHUNKS},
    {ASKED "place", PLACE},
    {ASKED "naccesspolicy", ACCESS},
    {ASKED "walltime", LIMIT},
    {"resources_used.walltime", TIME_USED},
    {ASKED "mppwidth", CRAY_WIDTH},
    {ASKED "mppdepth", CRAY_DEPTH},
    {ASKED "mppnodect", CRAY_NODES},
    {"Resource_Request_2.0", TASK_REQUEST},
};

struct record {
    char type;
    struct span id;
    struct span attributes;
};

/* What one part of a record says that the job held. What it does not say is 0. */
struct holding {
    double cpus, gpus, nodes;
};

/* A record is `03/01/2024 10:00:00;E;101.head;attributes`. */
static bool split_record(struct span line, struct record *record)
{
    struct span date, type;
    uint32_t number = 0;
    if (!span_split(&line, ';', &date) || !span_split(&line, ';', &type) || type.size != 1 ||
        !span_split(&line, ';', &record->id))
        return false;
    record->type = type.data[0];
    record->attributes = line;
    return scan_number(&date, 12, &number) && scan_text(&date, "/") &&
           scan_number(&date, 31, &number) && scan_text(&date, "/") && field_has(date, ':');
}

static bool recognise(struct reader *reader)
{
    struct record record;
    return split_record(reader->source.text, &record);
}

/* Takes NAME=VALUE, where a value with blanks is in single or double quotes. */
static bool take_attribute(struct span *rest, struct span *name, struct span *value)
{
    struct span word;
    if (!scan_word(rest, &word))
        return false;
    *value = word;
    span_split(value, '=', name);
    if (!value->size || (value->data[0] != '"' && value->data[0] != '\''))
        return true;
    struct span quoted = {value->data + 1, value->size - 1 + rest->size};
    size_t end = span_find(quoted, value->data[0]);
    if (end < quoted.size && (end + 1 == quoted.size || quoted.data[end + 1] == ' ')) {
        *value = (struct span){quoted.data, end};
        *rest = span_skip(quoted, end + 1);
    }
    return true;
}

/* TORQUE does not quote a job's name, which may then look like further attributes. */
static bool take_attributes(struct reader *reader, struct span text, struct span *values)
{
    for (enum key key = 0; key < KEY_COUNT; key++)
        values[key] = span_of("");
    for (struct span name, value; take_attribute(&text, &name, &value);)
        for (size_t i = 0; i < ARRAY_LENGTH(keys); i++) {
            struct span *known = &values[keys[i].key];
            if (!name.size || name.data[0] != keys[i].name[0] || !span_is(name, keys[i].name))
                continue;
            if (known->size && !span_equal(*known, value))
                return reader_skip_value(reader, "an attribute has two values", name);
            *known = value;
        }
    return true;
}

/* A time of 0 is one that never came. */
static bool read_instant(struct reader *reader, struct span text, int64_t *ns)
{
    *ns = 0;
    bool is_read = !text.size || reader_time(reader, text, 9, ns);
    *ns = *ns > 0 ? *ns : JOB_NO_TIME;
    return is_read;
}

static bool read_times(struct reader *reader, const struct span *values, struct row *row,
                       struct job_times *times)
{
    int64_t end = 0;
    if (!read_instant(reader, values[CREATED].size ? values[CREATED] : values[QUEUED],
                      &times->submit) ||
        !read_instant(reader, values[ELIGIBLE], &times->eligible) ||
        !read_instant(reader, values[START], &times->start) ||
        !read_instant(reader, values[END], &end))
        return false;
    if (times->submit == JOB_NO_TIME || end == JOB_NO_TIME)
        return reader_skip(reader, "the record lacks ctime or end, and may be cut short");
    if (times->start == JOB_NO_TIME)
        return reader_skip(reader, JOB_NEVER_STARTED);
    row->duration = end - times->start;
    return !values[LIMIT].size || field_parse_clock(values[LIMIT], &row->batch.requested) ||
           decimal_parse(values[LIMIT], 9, &row->batch.requested) ||
           reader_skip_value(reader, "the walltime is not as in 02:30:00", values[LIMIT]);
}

/* Adds a number to `sum`, or `absent` if the text is empty. */
static bool add_count(struct span text, double absent, double *sum)
{
    double count = absent;
    bool is_count = !text.size || (decimal_parse_real(text, &count) && count >= 0);
    *sum += count;
    return is_count;
}

/* PBS writes 0*8 for eight cpus, and TORQUE 0-3,8 for five, or nothing for one. */
static bool add_slots(struct span slots, double *cpus)
{
    struct span first;
    if (!slots.size)
        return add_count(slots, 1, cpus);
    if (field_has(slots, '*'))
        return span_split(&slots, '*', &first) && add_count(slots, 1, cpus);
    for (struct span range; span_split(&slots, ',', &range);) {
        uint32_t low = 0;
        if (!scan_number(&range, ROW_COUNT_MAX, &low))
            return false;
        uint32_t high = low;
        if ((scan_text(&range, "-") && !scan_number(&range, ROW_COUNT_MAX, &high)) || high < low ||
            range.size)
            return false;
        *cpus += high - low + 1;
    }
    return true;
}

/* Reads a list such as a/0*8+b/0*8, in which a host may come several times. */
static bool read_hosts(struct span list, struct holding *held)
{
    AUTO(intern_free) struct intern hosts = {0};
    for (struct span item, host; span_split(&list, '+', &item);) {
        if (!span_split(&item, '/', &host) || !add_slots(item, &held->cpus))
            return false;
        intern_add(&hosts, host);
    }
    held->nodes = hosts.count;
    return true;
}

/* Reads a list such as (a:ncpus=8:ngpus=1)+(b[0]:ncpus=4+b[1]:ncpus=4). */
static bool read_vnodes(struct span list, struct holding *held)
{
    for (struct span item; span_split(&list, '+', &item);) {
        field_take_suffix(&item, ")");
        if (!add_count(field_find(item, ':', "ncpus"), 0, &held->cpus) ||
            !add_count(field_find(item, ':', "ngpus"), 0, &held->gpus))
            return false;
    }
    return true;
}

/* Reads a request such as 2:ppn=8:gpus=1+big:ppn=4, whose parts start with a count or a host. */
static bool read_node_spec(struct span spec, struct holding *held)
{
    spec.size = span_find(spec, '#');
    for (struct span part; span_split(&spec, '+', &part);) {
        struct span first = {part.data, span_find(part, ':')};
        struct holding each = {0};
        if (!add_count(field_is_digits(first) ? first : span_of(""), 1, &each.nodes) ||
            !add_count(field_find(part, ':', "ppn"), 1, &each.cpus) ||
            !add_count(field_find(part, ':', "gpus"), 0, &each.gpus))
            return false;
        held->nodes += each.nodes;
        held->cpus += each.nodes * each.cpus;
        held->gpus += each.nodes * each.gpus;
    }
    return true;
}

/* Each site names this resource itself, and may have several names for it. */
static bool read_gpus_asked(const struct span *values, double *gpus)
{
    for (enum key key = NGPUS; key <= GPU; key++) {
        double count = 0;
        if (!add_count(values[key], 0, &count))
            return false;
        *gpus = fmax(*gpus, count);
    }
    return true;
}

/* On a Cray, exec_host is the login node that ran the script, and not what the job held. */
static bool read_cray(const struct span *values, struct holding *held)
{
    double width = 0, depth = 0;
    *held = (struct holding){0};
    bool is_read = add_count(values[CRAY_WIDTH], 0, &width) &&
                   add_count(values[CRAY_DEPTH], 1, &depth) &&
                   add_count(values[CRAY_NODES], 0, &held->nodes);
    held->cpus = width * fmax(1, depth);
    return is_read;
}

/* A size is in bytes or in words of eight, with a binary prefix: 4gb, 512mw. */
static bool parse_size(struct span text, double *bytes)
{
    bool is_words = field_take_suffix(&text, "w") || field_take_suffix(&text, "W");
    if (!is_words && !field_take_suffix(&text, "b"))
        field_take_suffix(&text, "B");
    if (!field_parse_amount(text, 1, bytes))
        return false;
    *bytes *= is_words ? 8 : 1;
    return true;
}

static bool read_memory(struct reader *reader, const struct span *values, struct row *row)
{
    struct span text = values[MEMORY].size ? values[MEMORY] : values[PROCESS_MEMORY];
    if (text.size && !parse_size(text, &row->memory))
        return reader_skip_value(reader, "the memory is not as in 64gb", text);
    row->memory *= values[MEMORY].size ? 1 : fmax(1, row->cpus);
    return true;
}

static bool has_item(struct span list, const char *name)
{
    for (struct span item; span_split(&list, ':', &item);)
        if (span_is(item, name))
            return true;
    return false;
}

/* The record may tell what the job held in several ways, of which some fall short: TORQUE has
 * ncpus=1 beside nodes=1:ppn=4. So the most counts. */
static bool read_resources(struct reader *reader, const struct span *values, struct row *row)
{
    struct holding hosts = {0}, vnodes = {0}, spec = {0}, asked = {0}, gpu_list = {0};
    if (!read_hosts(values[HOSTS], &hosts) || !read_vnodes(values[VNODES], &vnodes) ||
        !read_hosts(values[GPU_LIST], &gpu_list) || !read_node_spec(values[NODE_SPEC], &spec) ||
        !add_count(values[CPUS], 0, &asked.cpus) || !add_count(values[PROCESSES], 0, &spec.cpus) ||
        !read_gpus_asked(values, &asked.gpus))
        return reader_skip(reader, "the job's hosts, cpus or GPUs are not as PBS writes them");
    bool is_cray = values[CRAY_WIDTH].size && !span_is(values[CRAY_WIDTH], "0");
    if (is_cray && !read_cray(values, &hosts))
        return reader_skip(reader, "mppwidth, mppdepth or mppnodect is not a number");
    row->cpus = fmax(fmax(hosts.cpus, vnodes.cpus), fmax(spec.cpus, asked.cpus));
    if (row->cpus == 0)
        reader_doubt(reader, "its cpus are unknown, so it is given one");
    /* nodect counts chunks, which share nodes unless they are scattered. */
    if (field_is_digits(values[CHUNKS]) &&
        (span_is(values[CHUNKS], "1") || has_item(values[PLACE], "scatter")))
        add_count(values[CHUNKS], 0, &asked.nodes);
    row->batch.is_exclusive = has_item(values[PLACE], "excl") ||
                              has_item(values[PLACE], "exclhost") ||
                              csv_is_called(values[ACCESS], span_of("singlejob"));
    double nodes = hosts.nodes > 0 || is_cray ? hosts.nodes : fmax(spec.nodes, asked.nodes);
    double gpus = fmax(fmax(gpu_list.cpus, vnodes.gpus), fmax(spec.gpus, asked.gpus));
    if (values[SIZE].size && !is_cray)
        reader_doubt(reader, "it asks for a size, which may count cpus or nodes and is not read");
    if (gpus == 0 && span_search(values[GRES], "gpu") < values[GRES].size)
        reader_doubt(reader,
                     "it asks for GPUs by gres, which may count for each task and is not read");
    return job_set_counts(reader, row, gpus, nodes) && read_memory(reader, values, row);
}

/* 123[4].head is task 4 of the array 123, and 123[].head the array as a whole. */
static bool read_id(struct reader *reader, struct span id, struct row *row)
{
    row->task = (struct span){id.data, span_find(id, '.')};
    bool is_array = field_take_suffix(&row->task, "]");
    span_split(&row->task, '[', &row->job);
    return !is_array || row->task.size ||
           reader_skip(reader, "the record sums up an array, whose jobs have their own");
}

/* Starting and cleaning up take some minutes that are not counted as used. */
static void note_doubts(struct reader *reader, const struct record *record,
                        const struct span *values, const struct row *row)
{
    int64_t used = 0;
    if ((field_parse_clock(values[TIME_USED], &used) ||
         decimal_parse(values[TIME_USED], 9, &used)) &&
        used > 0 && used < row->duration && row->duration - used > 600 * SECOND)
        reader_doubt(reader, "it used much less walltime than from its start to its end, so it may "
                             "have been suspended");
    if (values[TASK_REQUEST].size && row->memory == 0 &&
        span_search(record->attributes, ":memory=") < record->attributes.size)
        reader_doubt(reader, "the memory that it asked for with -L is not simulated");
}

static void read_end(struct reader *reader, const struct record *record)
{
    struct span values[KEY_COUNT];
    struct row row = {0};
    struct job_times times;
    if (!read_id(reader, record->id, &row) ||
        !take_attributes(reader, record->attributes, values) ||
        !read_times(reader, values, &row, &times) || !read_resources(reader, values, &row))
        return;
    row.user = values[USER];
    row.batch.partition = values[QUEUE];
    note_doubts(reader, record, values, &row);
    job_set_times(reader, &row, times);
    reader_add(reader, &row);
}

static void read_all(struct reader *reader)
{
    for (struct record record; reader_next_line(reader);) {
        if (!split_record(reader->source.text, &record))
            reader_skip(reader, "the line is not `date;type;id;attributes`");
        else if (record.type == 'R')
            reader_skip(reader, "the attempt was stopped, and the job rerun");
        else if (record.type == 'E')
            read_end(reader, &record);
    }
    job_check_any_ended(reader, "E");
}

const struct reader_format format_pbs = {"pbs", "rows of date;type;id;attributes", recognise,
                                         read_all, .rules = JOB_LOG_RULES};
