#include "falcon/submit/halt.h"

#include "base/scan.h"

/* A share of fewer finished tasks than this says little. */
enum { SAMPLE_MIN = 100 };

bool halt_set_option(void *target, const char *text, struct error *error)
{
    struct halt *halt = target;
    struct span rest = span_of(text);
    *halt = (struct halt){HALT_NEVER, 0, false};
    if (span_is(rest, "never"))
        return true;
    if (scan_text(&rest, "now"))
        halt->when = HALT_NOW;
    else if (scan_text(&rest, "soon"))
        halt->when = HALT_SOON;
    bool valid =
        halt->when && scan_text(&rest, ",fail=") && scan_number(&rest, UINT32_MAX, &halt->failures);
    halt->is_percent = scan_text(&rest, "%");
    return (valid && !rest.size && halt->failures &&
            (!halt->is_percent || halt->failures <= 100)) ||
           error_input(error, "'%s' is not now or soon, and then ,fail=N or ,fail=N%%", text);
}

bool halt_is_due(const struct halt *halt, uint64_t failed, uint64_t finished, uint64_t total)
{
    if (!halt->is_percent)
        return halt->when && failed >= halt->failures;
    return (total || finished >= SAMPLE_MIN) &&
           100 * (__int128)failed >= halt->failures * (__int128)(total ? total : finished);
}
