#include "python/batch.h"

#include <string.h>

int batch_submit(struct falcon *job, uint64_t first_id, size_t count, const char *data,
                 const uint32_t *sizes)
{
    for (size_t i = 0; i < count; data += sizes[i++])
        if (falcon_submit_input(job, first_id + i, data, sizes[i]) < 0)
            return -1;
    return 0;
}

int batch_collect(struct falcon *job, size_t limit, struct batch_results *results,
                  const struct falcon_result **other)
{
    size_t count = 0;
    results->run_ns = results->offsets[0] = 0;
    for (*other = NULL; count < limit && count < BATCH_COUNT_MAX; count++) {
        if (falcon_next(job, 0, other) < 0)
            return -1;
        const struct falcon_result *result = *other;
        uint32_t start = results->offsets[count];
        if (!result || result->status || result->size > BATCH_DATA_MAX - start)
            break;
        memcpy(results->data + start, result->data, result->size);
        results->offsets[count + 1] = start + (uint32_t)result->size;
        results->ids[count] = result->id;
        results->run_ns += result->run_ns;
        *other = NULL;
    }
    return (int)count;
}
