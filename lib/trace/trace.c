#include "trace/trace.h"

#include <sys/param.h>

#include "base/clock.h"
#include "base/mem.h"

void trace_close(struct trace *trace)
{
    if (!trace)
        return;
    free(trace->origin.name);
    skip_counts_free(&trace->origin.left_out);
    skip_counts_free(&trace->origin.unmatched);
    skip_counts_free(&trace->origin.inexact);
    buf_free(&trace->origin.notes);
    trace->ops->destroy(trace);
}

const struct trace_extent *trace_extent(struct trace *trace)
{
    struct trace_extent *extent = &trace->extent;
    if (trace->has_extent)
        return extent;
    long double duration = 0;
    long double work = 0;
    trace_rewind(trace);
    const struct trace_task *task = trace_next(trace);
    extent->first_submit = task ? task->submit : 0;
    for (; task; task = trace_next(trace)) {
        extent->last_submit = task->submit;
        extent->last_end = MAX(extent->last_end, task->submit + task->duration);
        duration += (long double)task->duration;
        work += (long double)task->duration * task->cpus;
    }
    extent->duration_s = (double)(duration / SECOND);
    extent->work_s = (double)(work / SECOND);
    trace->has_extent = true;
    trace_rewind(trace);
    return extent;
}

void trace_rewind(struct trace *trace)
{
    trace->ops->rewind(trace);
}

const struct trace_task *trace_next(struct trace *trace)
{
    return trace->ops->next(trace);
}

bool trace_check(const struct trace *trace, struct error *error)
{
    return !trace->ops->check || trace->ops->check(trace, error);
}

const struct row *trace_row(struct trace *trace)
{
    return trace->ops->row(trace);
}
