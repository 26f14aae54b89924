#include "trace/formats/misfits.h"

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

const char *misfits_name(const struct reader *reader)
{
    struct span text = scan_trim(reader->text);
    for (size_t i = 0; i < ARRAY_LENGTH(tables); i++)
        if (span_starts_with(text, tables[i].start) && reader_matches(reader, tables[i].cells))
            return tables[i].message;
    for (size_t i = 0; i < ARRAY_LENGTH(headings); i++)
        if (csv_find(&reader->csv, headings[i].column, 0) != CSV_ABSENT)
            return headings[i].message;
    if (span_starts_with(text, "JobID "))
        return "this is a table that sacct aligned for reading; run sacct with -P";
    return NULL;
}
