#include "trace/misfits.h"

#include "base/mem.h"
#include "base/scan.h"

#define GOOGLE(table) "this is the " table " table of Google's 2011 trace; use task_events"
#define ALIBABA(table) "this is the " table " table of Alibaba's 2018 trace; use batch_task"
#define AZURE(table)                                                                               \
    "this is the " table " table of Azure's 2019 trace, which has no single invocations; use the " \
    "2021 trace"

/* Known by the kinds of their cells, as reader_matches() takes them. */
static const struct table {
    const char *start;
    const char *cells;
    const char *message;
} tables[] = {
    {"", "wnww*w**", GOOGLE("job_events")},
    {"", "wwwwwnnnnnnnnnnnnnnn", GOOGLE("task_usage")},
    {"", "wwwwwnnnnnnnnnnnnnn", GOOGLE("task_usage")},
    {"", "wwwtnn", GOOGLE("machine_events")},
    {"", "wwwwt*", GOOGLE("task_constraints")},
    {"", "wwt*w", GOOGLE("machine_attributes")},
    {"", "ttt*tnn*nnnnnn", ALIBABA("batch_instance")},
    {"m_", "twnnnnnnn", ALIBABA("machine_usage")},
    {"m_", "tw**nnt", ALIBABA("machine_meta")},
    {"c_", "ttwttnnn", ALIBABA("container_meta")},
    {"c_", "ttwnnnnnnnn", ALIBABA("container_usage")},
};

/* Known by a column of their header. */
static const struct heading {
    const char *column;
    const char *message;
} headings[] = {
    {"Trigger", AZURE("invocations_per_function")},
    {"percentile_Average_0", AZURE("function_durations")},
    {"AverageAllocatedMb", AZURE("app_memory")},
    {"AnonBlobName", "this is Azure's trace of blob accesses; use that of invocations, from 2021"},
};

static const struct signature {
    const char *start;
    const char *message;
} signatures[] = {
    {"PK\3\4", "this is a zip archive or a spreadsheet; unpack it, or save it as CSV"},
    {"BZh91AY", "this is compressed with bzip2; pipe it through bzcat"},
    {"\3757zXZ", "this is compressed with xz; pipe it through xzcat"},
    {"\x28\xb5\x2f\xfd", "this is compressed with zstd; pipe it through zstdcat"},
    {"Rar!", "this is a RAR archive; unpack it"},
    {"PAR1", "this is Parquet; export it as CSV"},
    {"[{", "this is a JSON array; make JSON Lines of it with jq -c '.[]'"},
};

const char *misfits_name(const struct reader *reader)
{
    struct span text = scan_trim(reader->text);
    for (size_t i = 0; i < ARRAY_LENGTH(tables); i++)
        if (span_starts_with(text, tables[i].start) && reader_matches(reader, tables[i].cells))
            return tables[i].message;
    for (size_t i = 0; i < ARRAY_LENGTH(headings); i++)
        if (csv_find(&reader->csv, headings[i].column, 0) != CSV_ABSENT)
            return headings[i].message;
    for (size_t i = 0; i < ARRAY_LENGTH(signatures); i++)
        if (span_starts_with(text, signatures[i].start))
            return signatures[i].message;
    if (span_is(text, "[") || span_is(text, "{"))
        return "this JSON is spread over many lines; put a task on each line, as jq -c does";
    if (span_starts_with(text, "JobID "))
        return "this is a table that sacct aligned for reading; run sacct with -P";
    return NULL;
}
