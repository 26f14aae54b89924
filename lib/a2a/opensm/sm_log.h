/* Writes to OpenSM's log. A child process reports through child.h instead. */
#pragma once

struct osm_log;

void sm_log_open(struct osm_log *log);
void sm_log_info(const char *text);
void sm_log_error(const char *format, ...) __attribute__((format(printf, 1, 2)));
