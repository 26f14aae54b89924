/* A list of results that were read back from their JSON. Start from {0}. */
#pragma once

#include "sim/result_json.h"

struct result_list {
    struct result_json *each;
    size_t count;
};

void result_list_free(struct result_list *list);

/* Parses one result, and appends it. */
bool result_list_add(struct result_list *list, struct span text, struct error *error);

/* Appends the results in a file, where "-" is stdin. */
bool result_list_read(struct result_list *list, const char *path, struct error *error);

/* Fails if `count` results, with `size` bytes of text in all, are more than may be read. */
bool result_list_check_size(size_t count, uint64_t size, struct error *error);
