/* What sim and emulate share: the options that say how the switch is run, and printing a result. */
#pragma once

#include <jansson.h>

#include "base/options.h"
#include "io/output.h"
#include "ocs/online/settings.h"

/* What `small` is until it is given, or resolved. */
#define OPERATION_NO_SIZE UINT64_MAX

struct operation {
    struct online_settings settings;
    const char *algo;
    bool json;
    const char *output_path;
};

void operation_add_options(struct operation *operation, struct options_list *list);

/* Completes the settings once the options are parsed. Exits if the usage is bad. */
void operation_resolve(struct operation *operation, bool has_planners);

/* Prints the result, unless it is NULL, and frees it and the output. Returns whether it was
 * printed. */
bool operation_finish(const struct operation *operation, struct output *output, json_t *result,
                      struct error *error);
