#include "net/dpdk/dpdk_log.h"

#include <rte_log.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/mem.h"
#include "io/file.h"
#include "net/dpdk/cloexec.h"

static bool log_shown;
static atomic_uint_fast64_t disconnects;
static FILE *log_stream;
static FILE *real_stdout;
static FILE *real_stderr;

static ssize_t on_log(void *cookie, const char *text, size_t size)
{
    static const char hangup[] = "memif_disconnect(): Disconnected";
    if (memmem(text, size, hangup, sizeof hangup - 1))
        disconnects++;
    if (log_shown)
        file_write_all(STDERR_FILENO, (struct span){text, size});
    return (ssize_t)size;
}

void dpdk_log_capture(bool shown)
{
    log_shown = shown;
    if (!log_stream)
        log_stream = mem_check(fopencookie(NULL, "w", (cookie_io_functions_t){.write = on_log}));
    rte_openlog_stream(log_stream);
}

uint64_t dpdk_log_disconnects(void)
{
    return disconnects;
}

/* This replaces the streams and not the descriptors, because another thread may be writing a job's
 * output to those. */
void dpdk_log_begin(void)
{
    cloexec_snapshot();
    real_stdout = stdout;
    real_stderr = stderr;
    stdout = stderr = log_stream;
}

void dpdk_log_end(void)
{
    stdout = real_stdout;
    stderr = real_stderr;
    fflush(log_stream);
    cloexec_mark_new();
}
