/* Makes UTF-8 with no byte order mark of a text as editors save it, and LF of line ends that are CR
 * alone. It looks at the first line to decide, and then works piece by piece. */
#pragma once

#include <iconv.h>

#include "base/buf.h"
#include "base/error.h"

/* Start from {0}. */
struct recoder {
    struct buf in; /* the caller adds the file's bytes here */

    enum { CHARSET_UNKNOWN, CHARSET_UTF8, CHARSET_WIDE } charset;
    const char *wide_name;
    iconv_t converter;
    enum { ENDS_UNKNOWN, ENDS_LF, ENDS_CR } ends;
    struct buf text; /* UTF-8 whose line ends are yet to be seen to */
    bool follows_cr;
};

void recoder_free(struct recoder *recoder);

/* Moves what it can of `in` to `out`, which is all if the file has `ended`. Fails, naming what it
 * is, on a file that is an archive or a spreadsheet. A fault within a text is reported only after
 * all that precedes it has been given. */
bool recoder_run(struct recoder *recoder, bool ended, struct buf *out, struct error *error);

/* Whether the rest of the file can bypass the recoder, as it would not change. */
static inline bool recoder_is_done(const struct recoder *recoder)
{
    return recoder->charset == CHARSET_UTF8 && recoder->ends == ENDS_LF;
}
