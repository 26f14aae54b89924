/* What a submitter knows of the switch from its ACKs, and when it should ask again. */
#pragma once

#include "falcon/proto/wire.h"

/* Of one priority. */
struct switch_queue {
    uint32_t retrieve_ptr;
    int64_t waiting_since; /* when a task of this job was last added to it, or left it */
    int64_t next_probe;
};

/* Set `owed_since` to NEVER, and start the rest from {0}. */
struct switch_view {
    uint32_t epoch;
    bool knows_sequence;
    uint32_t sequence; /* of the last list with calls */
    struct switch_queue queues[WIRE_PRIORITIES];
    int64_t answered_at;
    int64_t moved_at; /* when it last handed out anyone's task */
    unsigned unanswered_probes;
    int64_t owed_since; /* NEVER if no answer is owed */
};

/* A list or a probe is sent. */
void switch_view_note_question(struct switch_view *view, int64_t now, size_t priority,
                               bool is_probe);
void switch_view_note_ack(struct switch_view *view, int64_t now, size_t priority,
                          const struct wire_packet *ack);

/* A task of this job has left the queue. */
void switch_view_note_start(struct switch_view *view, int64_t now, size_t priority);
