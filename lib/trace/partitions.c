#include "trace/partitions.h"

#include <inttypes.h>

#include "base/mem.h"
#include "io/escape.h"

enum { NAMED_MAX = 8, NAME_SIZE_MAX = 40 };

void partitions_free(struct partitions *partitions)
{
    intern_free(&partitions->names);
    free(partitions->tasks);
}

void partitions_count(struct partitions *partitions, struct span name, uint64_t tasks)
{
    uint32_t count = partitions->names.count;
    uint32_t number = count < PARTITIONS_MAX ? intern_add(&partitions->names, name)
                                             : intern_find(&partitions->names, name);
    if (number == count)
        *mem_append(partitions->tasks, count) = 0;
    *(number == INTERN_ABSENT ? &partitions->others : &partitions->tasks[number]) += tasks;
}

void partitions_describe(const struct partitions *partitions, struct buf *out)
{
    bool is_named[PARTITIONS_MAX] = {0};
    uint32_t count = partitions->names.count;
    for (uint32_t rank = 0; rank < count && rank < NAMED_MAX; rank++) {
        uint32_t largest = count;
        for (uint32_t i = 0; i < count; i++)
            if (!is_named[i] &&
                (largest == count || partitions->tasks[i] > partitions->tasks[largest]))
                largest = i;
        is_named[largest] = true;
        uint64_t tasks = partitions->tasks[largest];
        buf_add_text(out, rank ? ", " : "");
        escape_message(out, intern_text(&partitions->names, largest), NAME_SIZE_MAX);
        buf_printf(out, " (%" PRIu64 "%s)", tasks, rank ? "" : tasks == 1 ? " task" : " tasks");
    }
    if (count > NAMED_MAX)
        buf_add_text(out, " and others");
}

bool partitions_is_chosen(struct span name, struct span choice)
{
    for (struct span rest = choice, item; span_split(&rest, ',', &item);)
        if (span_equal(name, item))
            return true;
    return span_equal(name, choice);
}
