#include "falcon/core/context.h"

#include <string.h>

#include "base/mem.h"

struct context *context_create(uint64_t number, struct span data)
{
    struct context *context = mem_alloc(1, sizeof *context + data.size);
    *context = (struct context){.number = number, .references = 1, .size = data.size};
    if (data.size)
        memcpy(context->data, data.data, data.size);
    return context;
}

struct context *context_retain(struct context *context)
{
    if (context)
        context->references++;
    return context;
}

void context_release(struct context *context)
{
    if (context && --context->references == 0)
        free(context);
}

bool context_must_send(struct context_cache *cache, const struct context *context)
{
    bool is_missing = !context_is_cached(cache, context);
    cache->numbers[context_register(context->number)] = context->number;
    return is_missing;
}
