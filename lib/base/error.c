#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void append_clause(struct error *error, const char *clause)
{
    size_t used = strlen(error->text);
    snprintf(error->text + used, sizeof error->text - used, ": %s", clause);
}

void error_format(struct error *error, enum status status, int errnum, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(error->text, sizeof error->text, format, args);
    va_end(args);
    error->status = status;
    if (errnum != 0)
        append_clause(error, strerror(errnum));
}

void error_add_context(struct error *error, const char *format, ...)
{
    struct error inner = *error;
    va_list args;
    va_start(args, format);
    vsnprintf(error->text, sizeof error->text, format, args);
    va_end(args);
    append_clause(error, inner.text);
}
