/* What a submitter does for the tasks that have needs.
 *
 * Each task may be of a class of its own, so only some classes are active: those send their tasks,
 * and are looked at after each event. The others are deferred until there is a place for them, are
 * set aside, or have no task that waits.
 *
 * The switch's control plane is asked whether any executor could ever run an active class. If none
 * could, the class is oversized. A few such classes keep one task in the switch, and ask again and
 * again. The others are set aside until an executor joins.
 *
 * It also counts the executors that reserve room for a class; see executor_reservation.h. */
#pragma once

#include "base/idmap.h"
#include "falcon/core/task_class.h"

struct submitter;

/* Makes it take no census, as its one executor is known. */
void submitter_trust_sizes(struct submitter *submitter);

/* Returns a task whose class has just turned out to be oversized, once; or NULL. */
void *submitter_take_oversized(struct submitter *submitter);

/* Returns whether no executor could run a waiting task. */
bool submitter_is_oversized(const struct submitter *submitter, uint64_t serial);

/* Returns how many tasks run or wait, less those that are oversized. */
size_t submitter_runnable(const struct submitter *submitter);

/* Takes back a waiting task for which an executor has begun to reserve. Returns its class, and
 * gives the time for which that has waited. Returns NULL if enough executors reserve for it. */
struct task_class *submitter_reserve(struct submitter *submitter, uint64_t serial,
                                     int64_t *waited_ns);
void submitter_unreserve(struct submitter *submitter, struct task_class *cls);

/* These return whether more executors reserve for a class than its tasks need, and whether that has
 * become true of any class since the last call. */
bool submitter_is_overreserved(const struct task_class *cls);
bool submitter_take_overreserved(struct submitter *submitter);

/* The rest is for submitter.c. */

struct sized_classes {
    struct idmap by_key;
    struct task_class_queue deferred[TASK_CLASS_RANKS]; /* so that no rank blocks another */
    struct task_class_queue aside;
    size_t tasks_aside; /* that wait in those */
    struct task_class_queue idle;
    size_t oversized; /* the active classes that are */
    bool takes_census;
    int64_t next_census;
    int64_t trusted_from; /* when a switch that has started again knows all executors */
    uint32_t roster;      /* changes whenever an executor joins */
    void *newly_oversized;
    bool has_overreserved;
};

void sized_init(struct sized_classes *sized);

/* Makes every class active, so that the caller finds them all. */
void sized_activate_all(struct submitter *submitter);

/* Returns the class of a task with these needs, which is made if it is new. */
struct task_class *sized_class_for(struct submitter *submitter, const struct placement *placement,
                                   const struct amounts *needs);

/* These report that a task of the class has begun to wait, has finished, and has started. The
 * second may free the class. */
void sized_note_wait(struct submitter *submitter, struct task_class *cls);
void sized_note_end(struct submitter *submitter, struct task_class *cls);
void sized_note_start(struct submitter *submitter, struct task_class *cls);

/* Queues a task again that has come back with WIRE_UNSUITED, WIRE_NO_ROOM or WIRE_TOO_SMALL. */
void sized_take_back(const struct submitter *submitter, struct task_class_entry *entry,
                     enum wire_status status);

void sized_receive_count(struct submitter *submitter, const struct wire_packet *counted);

/* Gives the places of the classes that no longer wait to those that are deferred. */
void sized_rotate(struct submitter *submitter);

/* Gives a CENSUS, if one is due. */
bool sized_poll(struct submitter *submitter, struct wire_packet *packet);
