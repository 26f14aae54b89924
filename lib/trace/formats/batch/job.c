#include "trace/formats/batch/job.h"

#include <math.h>
#include <sys/param.h>

void job_set_times(struct reader *reader, struct row *row, struct job_times times)
{
    row->submit = MAX(times.submit, times.eligible);
    if (times.start == JOB_NO_TIME)
        return;
    if (times.start < row->submit) {
        /* The clocks were put back, or the job was requeued. It was ready when it started. */
        row->submit = MAX(times.submit, times.start);
        reader_doubt(reader, "it starts before it is eligible, so its wait is unknown");
        return;
    }
    row->batch.has_wait = true;
    row->batch.wait = times.start - row->submit;
}

bool job_set_counts(struct reader *reader, struct row *row, double gpus, double nodes)
{
    if (!(gpus <= ROW_COUNT_MAX && nodes <= ROW_COUNT_MAX))
        return reader_skip(reader, "the job has over a billion GPUs or nodes");
    row->gpus = (uint32_t)ceil(gpus);
    row->batch.nodes = (uint32_t)ceil(nodes);
    return true;
}

void job_check_any_ended(struct reader *reader, const char *record)
{
    if (reader->used_line || reader->origin.left_out.count || reader->source.failed)
        return;
    reader->source.line = 0;
    source_fail(&reader->source, "no job ends in this log: it has no %s record", record);
}
