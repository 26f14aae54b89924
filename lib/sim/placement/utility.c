#include "sim/placement/utility.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/heap.h"
#include "base/mem.h"
#include "io/input.h"
#include "io/json_document.h"
#include "io/json_fields.h"
#include "trace/row.h"

enum { TEXT_MAX = 64 << 20 };

struct breakpoint {
    double slots;
    double value;
    double slope; /* of the line that ends here */
};

static bool read_breakpoint(json_t *object, const struct breakpoint *last,
                            struct breakpoint *breakpoint, struct error *error)
{
    *breakpoint = (struct breakpoint){.slots = -1, .value = -1};
    const struct json_field members[] = {
        {"slots", &breakpoint->slots, 1, 1e9, true},
        {"utility_per_h", &breakpoint->value, 0, 1e15, false},
        {0},
    };
    if (!json_fields_read(object, members, error))
        return false;
    if (breakpoint->slots < 0 || breakpoint->value < 0)
        return error_input(error, "it needs both slots and utility_per_h");
    if (breakpoint->slots <= last->slots)
        return error_input(error, "slots must rise from the %.0f before", last->slots);
    if (breakpoint->value < last->value)
        return error_input(error, "utility_per_h must not fall from the %g before", last->value);
    breakpoint->slope = (breakpoint->value - last->value) / (breakpoint->slots - last->slots);
    if (breakpoint->slope > last->slope * (1 + 1e-9))
        return error_input(error,
                           "the function is not concave: a slot adds %g here, and only %g before",
                           breakpoint->slope, last->slope);
    return true;
}

static bool read_function(const json_t *points, struct utility *utility, struct error *error)
{
    if (!json_array_size(points))
        return error_input(error, "it must be a list of points, such as "
                                  "[{\"slots\": 8, \"utility_per_h\": 20}]");
    utility->count = json_array_size(points);
    utility->breakpoints = mem_array(struct breakpoint, utility->count);
    const struct breakpoint origin = {.slope = INFINITY};
    for (size_t i = 0; i < utility->count; i++)
        if (!read_breakpoint(json_array_get(points, i), i ? &utility->breakpoints[i - 1] : &origin,
                             &utility->breakpoints[i], error))
            return error_context(error, "point %zu", i + 1);
    return true;
}

static bool read_users(json_t *users, struct utilities *utilities, struct error *error)
{
    if (!json_is_object(users))
        return error_input(error, "users must be an object, with a function for each name");
    utilities->listed = mem_array(struct utility, json_object_size(users));
    const char *name = NULL;
    const json_t *points = NULL;
    json_object_foreach (users, name, points) {
        struct utility *utility = &utilities->listed[utilities->count++];
        uint64_t user = row_hash(span_of(name));
        if (!read_function(points, utility, error))
            return error_context(error, "user '%.60s'", name);
        if (idmap_get(&utilities->by_user, user))
            return error_input(error, "user '%.60s' has the hash of another's name", name);
        idmap_put(&utilities->by_user, user, utility);
    }
    return true;
}

static bool read_all(json_t *document, struct utilities *utilities, struct error *error)
{
    const struct json_field members[] = {
        {.key = "format"}, {.key = "default"}, {.key = "users"}, {0}};
    const json_t *fallback = json_fields_get(document, "default");
    json_t *users = json_fields_get(document, "users");
    return json_fields_read(document, members, error) &&
           (!fallback || read_function(fallback, &utilities->fallback, error) ||
            error_context(error, "default")) &&
           (!users || read_users(users, utilities, error));
}

struct utilities *utilities_read(const char *path, struct error *error)
{
    struct utilities *utilities = mem_new(struct utilities);
    json_auto_t *document = json_document_read_up_to(path, "trace-utilities/1", TEXT_MAX, error);
    if (document &&
        (read_all(document, utilities, error) || error_context(error, "%s", input_name_of(path))))
        return utilities;
    utilities_destroy(utilities);
    return NULL;
}

void utilities_destroy(struct utilities *utilities)
{
    for (size_t i = 0; i < utilities->count; i++)
        free(utilities->listed[i].breakpoints);
    free(utilities->listed);
    free(utilities->fallback.breakpoints);
    idmap_free(&utilities->by_user);
    free(utilities);
}

const struct utility *utilities_find(const struct utilities *utilities, uint64_t user)
{
    static const struct utility built_in;
    return utilities ? idmap_get(&utilities->by_user, user) ?: &utilities->fallback : &built_in;
}

double utility_of(const struct utility *utility, uint64_t slots)
{
    if (!utility->breakpoints)
        return log2(1 + (double)slots);
    size_t low = 0;
    for (size_t high = utility->count - 1; low < high;) {
        size_t middle = (low + high) / 2;
        if (utility->breakpoints[middle].slots < (double)slots)
            low = middle + 1;
        else
            high = middle;
    }
    const struct breakpoint *breakpoint = &utility->breakpoints[low];
    return slots ? breakpoint->value - breakpoint->slope * MAX(breakpoint->slots - (double)slots, 0)
                 : 0;
}

float utility_margin(const struct utility *utility, uint64_t held, uint32_t more)
{
    double gain = utility_of(utility, held + more) - utility_of(utility, held);
    return gain > 0 ? (float)(gain / more) : 0;
}

struct bidder {
    uint32_t number;
    const struct utility *utility;
    uint64_t held;
    struct heap waiting; /* by number, so that a killed task regains its place */
};

struct bids bids_create(const struct utilities *utilities)
{
    return (struct bids){.utilities = utilities, .bids = tournament_create(1)};
}

void bids_free(struct bids *bids)
{
    for (uint32_t i = 0; i < bids->count; i++) {
        heap_free(&bids->bidders[i]->waiting);
        free(bids->bidders[i]);
    }
    free(bids->bidders);
    idmap_free(&bids->by_user);
    tournament_free(&bids->bids);
}

static void grow_bids(struct bids *bids)
{
    struct tournament wider = tournament_create(2 * bids->count);
    for (uint32_t i = 0; i < bids->count; i++)
        tournament_set(&wider, i, tournament_key(&bids->bids, i));
    tournament_free(&bids->bids);
    bids->bids = wider;
}

static struct bidder *bidder_of(struct bids *bids, uint64_t user)
{
    struct bidder *bidder = idmap_get(&bids->by_user, user);
    if (bidder)
        return bidder;
    if (bids->count == bids->bids.count)
        grow_bids(bids);
    bidder = mem_new(struct bidder);
    bidder->number = bids->count;
    bidder->utility = utilities_find(bids->utilities, user);
    idmap_put(&bids->by_user, user, bidder);
    bids->bidders = mem_grow(bids->bidders, bids->count, sizeof(struct bidder *));
    return bids->bidders[bids->count++] = bidder;
}

/* The negated bid is the key's upper half, and the task's number its lower half. Floats that are
 * not negative sort in the order of their bits. */
static int64_t key_of(const struct bidder *bidder)
{
    if (!bidder->waiting.count)
        return TOURNAMENT_LAST;
    const struct task *task = bidder->waiting.entries[0].item;
    float bid = utility_margin(bidder->utility, bidder->held, task->cpus);
    uint32_t bits = 0;
    memcpy(&bits, &bid, sizeof bits);
    return (uint32_t)task->number - ((int64_t)bits << 32);
}

static void update_bid(struct bids *bids, const struct bidder *bidder)
{
    int64_t key = key_of(bidder);
    if (key != tournament_key(&bids->bids, bidder->number))
        tournament_set(&bids->bids, bidder->number, key);
}

void bids_add(struct bids *bids, struct task *task)
{
    struct bidder *bidder = bidder_of(bids, task->user);
    heap_push(&bidder->waiting, (int64_t)task->number, task);
    update_bid(bids, bidder);
}

struct task *bids_best(const struct bids *bids)
{
    if (tournament_first_key(&bids->bids) == TOURNAMENT_LAST)
        return NULL;
    return bids->bidders[tournament_first(&bids->bids)]->waiting.entries[0].item;
}

void bids_remove_best(struct bids *bids)
{
    struct bidder *bidder = bids->bidders[tournament_first(&bids->bids)];
    heap_pop(&bidder->waiting);
    update_bid(bids, bidder);
}

void bids_hold(struct bids *bids, uint64_t user, int64_t slots)
{
    struct bidder *bidder = bidder_of(bids, user);
    double before = utility_of(bidder->utility, bidder->held);
    bidder->held += (uint64_t)slots;
    bids->held += (uint64_t)slots;
    bids->income += utility_of(bidder->utility, bidder->held) - before;
    if (!bids->held) /* else rounding errors would earn utility while nothing runs */
        bids->income = 0;
    update_bid(bids, bidder);
}
