/* The engine's options, from the words of event_plugin_options in opensm.conf. */
#pragma once

#include "io/file.h"

struct osm_subn_opt;

/* A path is empty if it is not given. */
struct sm_options {
    struct file_path plan; /* always given */
    struct file_path hosts;
    struct file_path failures;
    bool fail_slow;
};

/* Fills `options`, which start as {0}. After a failure, the other options are still set. */
bool sm_options_parse(struct sm_options *options, const struct osm_subn_opt *opensm,
                      struct error *error);

/* Whether OpenSM was started to end after one sweep. */
bool sm_options_is_run_once(void);
