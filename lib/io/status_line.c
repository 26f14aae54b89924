#include "io/status_line.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "io/file.h"

static bool is_shown;

void status_line_show(const char *stage, uint64_t done, uint64_t total)
{
    static int64_t due;
    if (!due) /* short work shows nothing */
        due = file_is_screen(STDERR_FILENO) ? clock_now() + 500 * MILLISECOND : NEVER;
    if (due == NEVER || clock_now() < due)
        return;
    due = clock_now() + 100 * MILLISECOND;
    is_shown = true;
    const char *name = program_invocation_short_name;
    if (total)
        fprintf(stderr, "\r%s: %s, %" PRIu64 "%%\033[K", name, stage, 100 * done / total);
    else
        fprintf(stderr, "\r%s: %s\033[K", name, stage);
}

void status_line_clear(void)
{
    if (is_shown)
        fputs("\r\033[K", stderr);
    is_shown = false;
}
