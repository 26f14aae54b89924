/* The private state that submitter.c, submitter_window.c and submitter_sized.c share. */
#pragma once

#include "base/idmap.h"
#include "falcon/core/submitter.h"
#include "falcon/core/switch_view.h"
#include "falcon/core/task_class.h"

struct submitter {
    struct wire_task identity; /* the job and the claim port */
    submitter_sender *send;
    void *context;
    struct idmap entries;
    LIST_HEAD(class_list, task_class) classes; /* newest first */
    struct task_class_list spare;              /* entries to use again */
    size_t running;
    size_t running_cpus;
    bool wants_fence;
    bool closed;
    struct submitter_refusal refusal;
    uint32_t lists_sent;
    uint32_t head_ticket; /* of the last list of returned tasks, or 0 once it is answered */
    int64_t now;          /* the time of the last event */
    int64_t next_resend;  /* no entry's deadline is earlier */

    bool ever_started;
    bool reads_ahead;
    size_t running_max;      /* 0 unless the job reads ahead, and has a limit */
    uint64_t place_kept_for; /* the serial of a sized task, or 0 */
    struct pace pace;

    unsigned refusals; /* in a row, by a full queue */
    int64_t held_until;

    struct switch_view view;
    struct sized_classes sized;
};

#define FOR_EACH_CLASS(name) FOR_EACH (LIST, name, &submitter->classes, link)

static inline struct task_class_entry *submitter_waiting_entry(const struct submitter *submitter,
                                                               uint64_t serial)
{
    struct task_class_entry *entry = idmap_get(&submitter->entries, serial);
    return entry && entry->state != TASK_CLASS_RUNNING ? entry : NULL;
}
