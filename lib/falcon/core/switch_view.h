/* What a submitter has learnt of the switch's queues from its ACKs, and when to probe them
 * again. */
#pragma once

#include "falcon/proto/wire.h"

/* The queue of one priority. */
struct switch_queue {
    uint32_t retrieve_ptr;
    int64_t waiting_since; /* when a task of this job was last added to it, or left it */
    int64_t next_probe;
};

/* Set `owed_since` to NEVER, and start the rest from {0}. */
struct switch_view {
    uint32_t epoch;
    unsigned lacks; /* WIRE_LACKS_* */
    bool knows_sequence;
    uint32_t sequence; /* of the last list with calls */
    struct switch_queue queues[WIRE_PRIORITIES];
    int64_t answered_at;
    int64_t moved_at; /* when the switch last handed out a task of any job */
    unsigned unanswered_probes;
    int64_t owed_since; /* NEVER if no answer is owed */
};

/* Reports that a list of tasks or a probe has been sent. */
void switch_view_note_question(struct switch_view *view, int64_t now, size_t priority,
                               bool is_probe);
void switch_view_note_ack(struct switch_view *view, int64_t now, size_t priority,
                          const struct wire_packet *ack);

/* Reports that a task of this job has left the queue. */
void switch_view_note_start(struct switch_view *view, int64_t now, size_t priority);
