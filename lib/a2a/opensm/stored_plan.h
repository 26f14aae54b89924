/* The jobs that read and write the plan's files. They run in child processes. */
#pragma once

#include "io/file.h"

struct stored_plan_paths {
    struct file_path plan;
    struct file_path old;   /* the last plan that was withdrawn */
    struct file_path draft; /* the next plan, until it is published */
};

/* The draft is named after OpenSM's port, as several OpenSMs may share the other two paths. */
struct stored_plan_paths stored_plan_paths_of(const char *path, uint64_t port_guid);

/* Appends the tables of the last plan, as routed_write() does, or nothing if there is no plan. */
bool stored_plan_recall(const struct stored_plan_paths *paths, struct buf *out,
                        struct error *error);

/* Plans phases on the base LIDs of these bytes of routed.h, and writes the draft. It keeps what
 * still holds of the old plan. */
bool stored_plan_draft(const struct stored_plan_paths *paths, struct span bytes,
                       struct error *error);
