/* Searches every order in which the passes of several clients' packets can follow one another in
 * the compiled program, on a ring of two tasks.
 *
 * A client answers a reply at once, with a packet that may then be delayed for any time: a
 * submitter sends refused tasks again, and an executor completes its task and asks for another. */

#include "support/stepper.h"
#include "support/test.h"

#include <sodium.h>
#include <stdio.h>

#include "base/idmap.h"

enum { TASKS_MAX = 8, FLYING_MAX = 12, FIRST_EXECUTOR = 10, LEAVER = 20, CONTROL = 30 };

struct scenario {
    uint16_t lists[3]; /* the tasks of each submitter */
    uint16_t slots[3]; /* of each executor */
    bool sweep;
    bool leaver; /* one more executor asks once, and leaves */
};

struct state {
    struct stepper_registers registers;
    uint8_t assigned[TASKS_MAX];
    uint8_t completed[TASKS_MAX];
    uint64_t flying_count;
    struct stepper_packet flying[FLYING_MAX]; /* sorted */
};

struct search {
    struct engine *engine;
    struct stepper_registers held; /* by the engine */
    struct idmap seen;             /* by a 64-bit hash */
    uint8_t owners[TASKS_MAX];
    size_t task_count;
    uint64_t slot_count;
    bool has_leaver;
    size_t ends;
    const char *verdict;
};

static int compare_packets(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct stepper_packet));
}

static void let_fly(struct state *state, const struct stepper_packet *packet)
{
    assert_true(state->flying_count < FLYING_MAX);
    state->flying[state->flying_count++] = *packet;
    qsort(state->flying, state->flying_count, sizeof *packet, compare_packets);
}

static void send_from(struct state *state, struct address from, const struct wire_packet *packet)
{
    char room[FRAME_SIZE_MAX];
    struct span frame = rig_frame(from, packet, room);
    struct stepper_packet sent = {.size = (uint16_t)frame.size};
    memcpy(sent.frame, frame.data, frame.size);
    let_fly(state, &sent);
}

static const char *react(const struct search *search, struct state *state,
                         const struct rig_reply *reply)
{
    const struct wire_packet *packet = &reply->packet;
    uint64_t serial = packet->tasks[0].serial;
    uint16_t stays = reply->to.port != rig_host(LEAVER).port;
    struct wire_packet answer = {.count = packet->count};
    memcpy(answer.tasks, packet->tasks, sizeof answer.tasks);
    if (packet->op == WIRE_ASSIGN) {
        if (serial == 0 || serial > search->task_count)
            return "a task was invented";
        if (state->assigned[serial]++)
            return "a task was doubled";
        answer.op = WIRE_COMPLETE;
        answer.count = stays;
    } else if (packet->op == WIRE_COMPLETED) {
        if (reply->to.port != rig_host(search->owners[serial]).port || state->completed[serial]++)
            return "a completion went astray";
    } else if (packet->op == WIRE_ACK && packet->count) {
        answer.op = WIRE_SUBMIT;
    } else if (packet->op == WIRE_EXPIRED && stays) {
        answer.op = WIRE_REQUEST;
    }
    if (answer.op)
        send_from(state, reply->to, &answer);
    return NULL;
}

/* Between recirculations, every slot is either waiting or about to ask, and no task waits while a
 * slot does. So a queue that is not empty always drains. The engine holds the state's registers. */
static const char *check_always(const struct search *search, const struct state *state)
{
    uint64_t waiting = scheduler_read(search->engine, "waiting_slots");
    uint64_t slots = waiting;
    for (const struct stepper_packet *at = state->flying; at < state->flying + state->flying_count;
         at++) {
        struct wire_packet packet;
        if (at->recirculated)
            return NULL;
        assert_true(wire_decode(span_skip((struct span){at->frame, at->size}, FRAME_HEADERS_SIZE),
                                RIG_TOKEN, &packet));
        slots += packet.op == WIRE_SUBMIT ? 0 : packet.count;
    }
    if (waiting && scheduler_read(search->engine, "queued"))
        return "a task was stranded";
    if (slots < search->slot_count || slots > search->slot_count + search->has_leaver)
        return "a slot was lost or doubled";
    return NULL;
}

static const char *check_end(struct search *search, const struct state *state)
{
    search->ends++;
    for (size_t serial = 1; serial <= search->task_count; serial++)
        if (!state->completed[serial])
            return "a task was lost";
    return NULL;
}

static uint64_t hash_of(const struct state *state)
{
    static const uint8_t key[crypto_shorthash_KEYBYTES];
    uint64_t hash = 0;
    crypto_shorthash((uint8_t *)&hash, (const uint8_t *)state,
                     offsetof(struct state, flying) + state->flying_count * sizeof *state->flying,
                     key);
    return hash;
}

static const char *advance(struct search *search, struct state *state, size_t chosen)
{
    struct stepper_result result;
    stepper_restore(search->engine, &search->held, &state->registers);
    stepper_pass(search->engine, &state->flying[chosen], &result);
    stepper_save(search->engine, &state->registers);
    search->held = state->registers;
    memmove(&state->flying[chosen], &state->flying[chosen + 1],
            (--state->flying_count - chosen) * sizeof *state->flying);
    if (result.again.size)
        let_fly(state, &result.again);
    const char *verdict = result.replied ? react(search, state, &result.reply) : NULL;
    return verdict ? verdict : check_always(search, state);
}

static void explore(struct search *search, const struct state *state, uint64_t own_hash)
{
    idmap_put(&search->seen, own_hash, search);
    for (size_t i = 0; i < state->flying_count && !search->verdict; i++) {
        struct state next = *state;
        search->verdict = advance(search, &next, i);
        uint64_t hash = hash_of(&next);
        if (!search->verdict && !idmap_get(&search->seen, hash))
            explore(search, &next, hash);
    }
    if (state->flying_count == 0)
        search->verdict = check_end(search, state);
}

static void set_stage(struct search *search, struct state *state, const struct scenario *scenario)
{
    for (uint8_t i = 0; i < 3; i++) {
        struct wire_packet list = {.op = WIRE_SUBMIT, .count = scenario->lists[i]};
        for (size_t task = 0; task < list.count; task++) {
            list.tasks[task].serial = ++search->task_count;
            search->owners[search->task_count] = i;
        }
        if (list.count)
            send_from(state, rig_host(i), &list);
        if (scenario->slots[i])
            send_from(state, rig_host(FIRST_EXECUTOR + i),
                      &(struct wire_packet){.op = WIRE_REQUEST, .count = scenario->slots[i]});
        search->slot_count += scenario->slots[i];
    }
    if (scenario->sweep)
        send_from(state, rig_host(CONTROL), &(struct wire_packet){.op = WIRE_SWEEP});
    if (scenario->leaver) {
        send_from(state, rig_host(LEAVER), &(struct wire_packet){.op = WIRE_REQUEST, .count = 1});
        send_from(state, rig_host(LEAVER), &(struct wire_packet){.op = WIRE_LEAVE});
    }
    search->has_leaver = scenario->leaver;
    stepper_save(search->engine, &state->registers);
    search->held = state->registers;
}

static const char *check(struct scenario scenario, enum stepper_fault fault)
{
    struct search search = {.engine = stepper_create(fault)};
    struct state state = {0};
    set_stage(&search, &state, &scenario);
    explore(&search, &state, hash_of(&state));
    const char *verdict = search.verdict ? search.verdict : search.ends ? "sound" : "endless";
    printf("%zu states: %s\n", search.seen.count, verdict);
    idmap_free(&search.seen);
    engine_swx.destroy(search.engine);
    return verdict;
}

static const struct scenario two_by_two = {.lists = {3, 1}, .slots = {2, 1}};

TEST(two_submitters_and_two_executors)
{
    assert_string_equal(check(two_by_two, FAULT_NONE), "sound");
}

TEST(three_submitters_and_two_executors)
{
    assert_string_equal(check((struct scenario){.lists = {1, 1, 1}, .slots = {1, 1}}, FAULT_NONE),
                        "sound");
}

TEST(a_sweep_among_them)
{
    assert_string_equal(
        check((struct scenario){.lists = {2, 1}, .slots = {1, 1}, .sweep = true}, FAULT_NONE),
        "sound");
}

TEST(an_executor_leaves_among_them)
{
    assert_string_equal(
        check((struct scenario){.lists = {2, 1}, .slots = {2}, .leaver = true}, FAULT_NONE),
        "sound");
}

TEST(without_the_guard_on_a_full_queue_a_task_is_overwritten)
{
    assert_string_equal(check(two_by_two, FAULT_NO_FULL_GUARD), "a task was doubled");
}

TEST(without_the_guard_on_an_empty_queue_a_stale_cell_is_handed_out)
{
    const char *verdict = check(two_by_two, FAULT_NO_EMPTY_GUARD);
    assert_true(strcmp(verdict, "a task was doubled") == 0 ||
                strcmp(verdict, "a task was invented") == 0);
}

TEST(without_waking_a_task_is_stranded)
{
    assert_string_equal(check(two_by_two, FAULT_NO_WAKING), "a task was stranded");
}

RUN_TESTS(cmocka_unit_test(two_submitters_and_two_executors),
          cmocka_unit_test(three_submitters_and_two_executors),
          cmocka_unit_test(a_sweep_among_them), cmocka_unit_test(an_executor_leaves_among_them),
          cmocka_unit_test(without_the_guard_on_a_full_queue_a_task_is_overwritten),
          cmocka_unit_test(without_the_guard_on_an_empty_queue_a_stale_cell_is_handed_out),
          cmocka_unit_test(without_waking_a_task_is_stranded))
