/* A plug-in as a user would write it. Neither function is FALCON_QUICK. */

#include <string.h>

#include <falcon.h>

#include "work.h"

static int run_empty(struct falcon_call *call)
{
    return 0;
}

static int run_work(struct falcon_call *call)
{
    uint64_t answer = work_run(call->argument);
    memcpy(call->result, &answer, sizeof answer);
    call->result_size = sizeof answer;
    return 0;
}

const struct falcon_function falcon_functions[] = {
    {"empty", run_empty, 0},
    {"work", run_work, 0},
    {0},
};
