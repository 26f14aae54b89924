/* What the command line asks of falcon-submit. */
#pragma once

#include "falcon/submit/job.h"

struct settings {
    struct feed_options feed;
    struct job_options job;
    struct buf env_changes; /* words */
    const char *named_switch;
    const char *unique_name;
    bool local;
    bool dry_run;
    bool json;
    bool summary;
};

/* Exits on bad usage. The settings last as long as the program. */
struct settings *settings_parse(int argc, char **argv);
