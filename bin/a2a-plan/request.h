/* The options that the subcommands of a2a-plan share, and the fabric, network and output that are
 * made from them. */
#pragma once

#include <jansson.h>

#include "a2a/planners/planner.h"
#include "base/options.h"
#include "fabric/failures.h"
#include "fabric/fat_tree.h"
#include "io/output.h"

/* Which of the shared options a subcommand has, beside -o. */
enum request_options {
    REQUEST_FABRIC = 1, /* --sft and failures */
    REQUEST_RANKS = 2,
    REQUEST_SOLVER = 4,
    REQUEST_JSON = 8,
    REQUEST_ROUTES = 16, /* --lmc and --tables */
    REQUEST_TRAFFIC = 32,
    REQUEST_PLANNING = REQUEST_FABRIC | REQUEST_RANKS | REQUEST_SOLVER,
};

struct request {
    char **operands;
    struct fat_tree_shape tree; /* all 0 without --sft */
    struct failures failures;
    bool skip_absent;
    bool fail_slow;
    const char *hosts;
    bool drop_unreachable;
    bool detours;
    bool has_lmc; /* --lmc was given */
    const char *tables_path;
    const char *traffic_path;
    bool skip_local;
    struct planner_options planning; /* completed by request_make_network() */
    struct planner_context context;
    bool json;
    const char *output_path;
    bool may_edit_in_place; /* the output is of the same kind as the input */
    struct buf inputs;      /* their paths, as base/words.h has them */
    unsigned stdin_uses;

    struct fabric *fabric;
    struct network *network;
    struct tables *tables; /* of --tables */
    struct plan *plan;
    struct output *output;
};

/* Frees what the request holds. Output that was not finished is dropped. */
void request_free(struct request *request);

/* Parses the subcommand's `own` options, which may be NULL, and the `shared` ones. Exits on bad
 * usage. */
void request_parse(struct request *request, const char *intro, const struct options_entry *own,
                   enum request_options shared, int argc, char **argv);

/* Exits if `path` is stdin, and another input is too. */
void request_claim_stdin(struct request *request, const char *path);

/* Returns the next operand. If there is none, it exits with a message that names `what`, or returns
 * NULL if `what` is NULL. */
const char *request_take_operand(struct request *request, const char *what);
void request_end_operands(const struct request *request);

/* Exits if `option` would write `path`, which may be NULL, over an input. */
void request_protect_inputs(const struct request *request, const char *option, const char *path);

/* Sets `fabric` from `path`, or from --sft if that is NULL. It applies no failures or hosts. */
bool request_read_fabric(struct request *request, const char *path, struct error *error);

/* Makes `fabric` from the last operand, with its failures and ranks. */
bool request_make_fabric(struct request *request, struct error *error);

/* Does the same, and then makes `network` and `tables`, and opens `output`. */
bool request_make_network(struct request *request, struct error *error);

bool request_open_output(struct request *request, struct error *error);
bool request_finish_output(struct request *request, struct error *error);

/* Writes a document to the open output, and frees it. */
void request_write_json(struct request *request, json_t *document);
