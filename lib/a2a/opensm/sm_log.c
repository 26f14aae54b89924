#include "a2a/opensm/sm_log.h"

#include <stdarg.h>

#include "a2a/opensm/sm_headers.h"

static osm_log_t *opensm_log;

void sm_log_open(struct osm_log *log)
{
    opensm_log = log;
}

void sm_log_info(const char *text)
{
    osm_log(opensm_log, OSM_LOG_INFO, "a2a: %s\n", text);
}

void sm_log_error(const char *format, ...)
{
    char text[2048];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    osm_log(opensm_log, OSM_LOG_ERROR, "a2a: ERR: %s\n", text);
}
