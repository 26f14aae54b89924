#include "falcon/submit/progress.h"

#include <inttypes.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/mem.h"

#define SHORT_TASK (100 * MILLISECOND)

enum { BAR_MIN = 10, BAR_MAX = 30, BAR_FRAME = 3 };

void progress_write_duration(struct buf *out, double seconds)
{
    uint64_t whole = (uint64_t)MIN(seconds + 0.5, 1e15);
    if (whole < 3600)
        buf_printf(out, "%" PRIu64 ":%02" PRIu64, whole / 60, whole % 60);
    else
        buf_printf(out, "%" PRIu64 ":%02" PRIu64 ":%02" PRIu64, whole / 3600, whole / 60 % 60,
                   whole % 60);
}

/* The most useful first, since a narrow terminal cuts the end. */
static void write_figures(struct buf *out, const struct progress *progress, uint64_t total)
{
    double elapsed = clock_seconds(progress->elapsed_ns);
    double rate = (double)progress->finished / elapsed;
    buf_printf(out, "%" PRIu64, progress->finished);
    if (total)
        buf_printf(out, "/%" PRIu64, total);
    buf_add_text(out, " done, ");
    if (progress->failed)
        buf_printf(out, "%" PRIu64 " failed, ", progress->failed);
    bool foreseeable = total && progress->finished;
    progress_write_duration(out,
                            foreseeable ? (double)(total - progress->finished) / rate : elapsed);
    buf_printf(out, " %s, %" PRIu64 " running", foreseeable ? "left" : "so far", progress->running);
    if (progress->finished)
        buf_printf(out, ", %.*f/s", rate < 10 ? 2 : 0, rate);
}

static void write_bar(struct buf *out, double share, size_t width)
{
    buf_add_byte(out, '[');
    for (size_t i = 0; i < width; i++)
        buf_add_byte(out, i < (size_t)(share * (double)width) ? '#' : '.');
    buf_add_text(out, "] ");
}

void progress_write(struct buf *out, const struct progress *progress, size_t columns)
{
    /* An estimate can fall short of what is already known. */
    uint64_t total =
        progress->total ? MAX(progress->total, progress->finished + progress->running) : 0;
    AUTO(buf_free) struct buf figures = {0};
    write_figures(&figures, progress, total);
    size_t room = columns - 1;
    /* The bar's width follows the terminal alone, so that it does not twitch. */
    size_t width = MIN(columns / 5, BAR_MAX);
    if (total && width >= BAR_MIN) {
        write_bar(out, (double)progress->finished / (double)total, width);
        room -= width + BAR_FRAME;
    }
    buf_add(out, (struct span){figures.data, MIN(figures.size, room)});
}

/* Long tasks are taken to last the mean time, and to run as many at once as now. Short ones spend
 * much of their time on the way, so they go by the rate at which they have been finishing. */
double progress_time_left(const struct status_file *status, uint64_t waiting, int64_t date)
{
    double mean = clock_seconds(status->mean_run_ns);
    if (status->mean_run_ns < SHORT_TASK)
        return (double)(waiting + status->run_count) * clock_seconds(status->mean_gap_ns);
    if (!status->run_count)
        return 0;
    double work = (double)waiting * mean;
    double longest = 0;
    double shortest = mean;
    for (size_t i = 0; i < status->run_count; i++) {
        double rest = MAX(0, mean - clock_seconds(MAX(0, date - status->runs[i].started_at)));
        work += rest;
        longest = MAX(longest, rest);
        shortest = MIN(shortest, rest);
    }
    return MAX(work / (double)status->run_count, waiting ? shortest + mean : longest);
}
