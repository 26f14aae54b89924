/* Function calls and their results, as they pass through the switch: authenticated with keys that
 * belong to one job. See falcon-protocol(7). */
#pragma once

#include "falcon/falcon.h"
#include "falcon/proto/wire.h"

/* An executor tells the submitter of a call that has run this long. */
#define CALL_HOLD_AFTER (100 * MILLISECOND)

struct call_keys {
    uint8_t calls[16];
    uint8_t results[16];
};

struct call {
    uint64_t function;    /* call_function_id() of its name */
    int64_t issued_at;    /* by the submitter's clock, to the microsecond */
    struct span argument; /* at most FALCON_ARGUMENT_MAX bytes */
};

/* Never 0. */
uint64_t call_function_id(struct span name);

/* Writes the call into a detail that has its tags already. */
void call_seal(const struct call_keys *keys, uint64_t serial, const struct call *call,
               struct wire_detail *detail);

/* Whether the detail claims to hold a call. */
bool call_is_present(const struct wire_detail *detail);

/* False unless the job's submitter sealed it. The argument points into `detail`. */
bool call_open(const struct call_keys *keys, uint64_t serial, const struct wire_detail *detail,
               struct call *call);

/* The same, for whoever has no key and only looks. */
bool call_peek(const struct wire_detail *detail, struct call *call);

struct call_result {
    uint64_t serial;
    uint8_t exit;
    int64_t started_at; /* by the executor's calendar */
    int64_t run_ns;
    struct span data; /* at most FALCON_RESULT_MAX bytes */
};

/* Makes `packet` a completion with no results yet, for the submitter of `task`. */
void call_results_start(struct wire_packet *packet, const struct wire_task *task, struct span node);

/* False if there is no room. There always is for one. */
bool call_results_add(struct wire_packet *packet, const struct call_result *result);
void call_results_seal(const struct call_keys *keys, struct wire_packet *packet);

/* False unless an executor sealed them for this job. The spans point into `packet`. */
bool call_results_open(const struct call_keys *keys, const struct wire_packet *packet,
                       struct span *node, struct span *results);
bool call_results_peek(const struct wire_packet *packet, struct span *node, struct span *results);
bool call_results_next(struct span *results, struct call_result *result);
