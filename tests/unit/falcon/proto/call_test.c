/* Calls and results cannot be read, altered, moved to another job, or run again. */

#include "support/test.h"

#include <sodium.h>

#include "base/heap.h"
#include "falcon/core/replay_window.h"
#include "falcon/proto/key.h"
#include "falcon/proto/placement.h"

enum { JOB = 77, SERIAL = 5, SESSION = 11, GPU = 0x111 };

#define FRESH (&(struct call_keystream){0})

static struct call_keys keys_of(uint64_t job)
{
    struct key key;
    for (size_t i = 0; i < KEY_SIZE; i++)
        key.bytes[i] = (uint8_t)i;
    return key_for_calls(&key, job);
}

static const char *hex(const void *bytes, size_t size)
{
    static char text[2 * WIRE_SIZE_MAX + 1];
    return sodium_bin2hex(text, sizeof text, bytes, size);
}

static struct wire_detail sealed(struct span argument)
{
    const struct call_keys keys = keys_of(JOB);
    struct wire_detail detail = {.tags = PLACEMENT_FUNCTIONS};
    call_seal(&keys, FRESH, SERIAL,
              &(struct call){call_function_id(span_of("spin")), 3 * SECOND, argument}, &detail);
    return detail;
}

static struct call_batch_key batch_key(uint64_t job, uint64_t session)
{
    const struct call_keys keys = keys_of(job);
    return call_batch_key(&keys, session);
}

static struct wire_packet with_results(void)
{
    const struct call_batch_key key = batch_key(JOB, SESSION);
    struct wire_packet packet = {.op = WIRE_COMPLETE,
                                 .tasks = {{.job = JOB, .serial = 1, .submitter = {1, 2}}}};
    struct call_batch batch = {.number = 2};
    call_batch_add(&batch, &(struct call_result){SERIAL, 3, 0x0102, 0x0304, BYTES("a\0b")});
    call_batch_seal(&key, &batch, &packet);
    return packet;
}

/* The expected values were computed from falcon-protocol(7), with other implementations of BLAKE2b,
 * SipHash, ChaCha20 and Poly1305. */
TEST(calls_results_and_names_keep_their_bytes)
{
    char room[WIRE_SIZE_MAX];
    struct wire_packet list = {.op = WIRE_SUBMIT,
                               .count = 1,
                               .status = (enum wire_status)WIRE_HAS_CALLS,
                               .epoch = 6,
                               .sequence = 4,
                               .priority = 2,
                               .full = true,
                               .tasks = {{.job = JOB, .serial = SERIAL, .nodes = {7, 8, 9}}},
                               .details = {sealed(span_of("1ms"))}};
    assert_string_equal(hex(room, wire_encode(&list, 9, room).size),
                        "4661020101010001000000000000000900000000000000020000000600000004"
                        "0000000000000000000000000000004d00000000000000050000000000000000"
                        "0007000800090000000000000000000128f65d0dbba92a39000000002dc6c003"
                        "4eb9870000000000000000000000000000000000000000000000000000000000"
                        "0000000000000000000000000000000000000000000000000000000000000000"
                        "11e6eaaba6311593");
    struct wire_packet done = with_results();
    done.count = 1;
    done.place = (struct wire_place){placement_id(span_of("n1")), placement_id(span_of("r1")),
                                     PLACEMENT_FUNCTIONS | placement_tags(BYTES("gpu\0"))};
    assert_string_equal(hex(room, wire_encode(&done, 9, room).size),
                        "46610203010000010000000000000009000000000000000000006007000053e0"
                        "0008000500800005000000000000004d00000000000000010000000100020000"
                        "0000000000000000000000000000000b0000000000000002325fd01ec5ff236a"
                        "c2432156b567b02f14a8ca17b31047ac7064fa6c6f1d7949d844d15112d0ffa6"
                        "2d1734f4");
}

TEST(a_call_opens_only_unaltered_and_in_its_own_job_and_task)
{
    const struct call_keys keys = keys_of(JOB);
    const struct call_keys others = keys_of(JOB + 1);
    char argument[FALCON_ARGUMENT_MAX] = "a\0b";
    struct wire_detail detail = sealed((struct span){argument, sizeof argument});
    struct call call = {0};
    char room[FALCON_ARGUMENT_MAX];
    assert_null(memmem(detail.call, sizeof detail.call, argument, 8));
    assert_true(call_is_present(&detail) && call_open(&keys, FRESH, SERIAL, &detail, &call, room));
    assert_span_equal(call.argument, (struct span){argument, sizeof argument});
    assert_int_equal(call.issued_at, 3 * SECOND);
    assert_false(call_open(&others, FRESH, SERIAL, &detail, &call, room));
    assert_false(call_open(&keys, FRESH, SERIAL + 1, &detail, &call, room));
    for (size_t bit = 0; bit < 8 * sizeof detail; bit++) {
        struct wire_detail altered = detail;
        ((uint8_t *)&altered)[bit / 8] ^= (uint8_t)(1 << bit % 8);
        assert_false(call_open(&keys, FRESH, SERIAL, &altered, &call, room));
    }
}

TEST(calls_open_in_any_order_and_none_shares_its_keystream)
{
    const struct call_keys keys = keys_of(JOB);
    struct call_keystream sealing = {0};
    struct call_keystream opening = {0};
    struct wire_detail details[40] = {0};
    for (uint64_t serial = 0; serial < ARRAY_LENGTH(details); serial++) {
        call_seal(&keys, &sealing, serial, &(struct call){1, 0, span_of("the same")},
                  &details[serial]);
        for (uint64_t earlier = 0; earlier < serial; earlier++)
            assert_memory_not_equal(details[serial].call, details[earlier].call, 24);
    }
    uint64_t seed = 1;
    for (uint64_t serial = 0, count = 0; count < 500; count++) {
        serial =
            (serial + (test_random(&seed, 4) ? 1 : test_random(&seed, 40))) % ARRAY_LENGTH(details);
        struct call call = {0};
        char room[FALCON_ARGUMENT_MAX];
        assert_true(call_open(&keys, &opening, serial, &details[serial], &call, room));
        assert_span_equal(call.argument, span_of("the same"));
    }
}

TEST(results_open_only_whole_and_in_their_own_job_and_session)
{
    const struct call_batch_key keys[] = {batch_key(JOB, SESSION), batch_key(JOB + 1, SESSION),
                                          batch_key(JOB, SESSION + 1)};
    const struct wire_packet packet = with_results();
    struct call_batch batch;
    struct call_result result = {0};
    assert_int_equal(call_batch_session(&packet), SESSION);
    assert_true(call_batch_open(keys, &packet, &batch) && batch.number == 2);
    struct span rest = {batch.results, batch.size};
    assert_true(call_batch_next(&rest, &result));
    assert_true(result.serial == SERIAL && result.exit == 3 && result.started_at == 0x0102 &&
                result.run_ns == 0x0304);
    assert_span_equal(result.data, BYTES("a\0b"));
    assert_false(call_batch_next(&rest, &result));
    assert_false(call_batch_open(&keys[1], &packet, &batch));
    assert_false(call_batch_open(&keys[2], &packet, &batch));
    for (size_t at = 0; at < packet.results_size; at++) {
        struct wire_packet altered = packet;
        altered.results[at] ^= 1;
        assert_false(call_batch_session(&altered) == SESSION &&
                     call_batch_open(keys, &altered, &batch));
        altered = packet;
        altered.results_size = at;
        assert_false(call_batch_open(keys, &altered, &batch));
    }
}

TEST(a_batch_of_the_longest_results_fits_a_datagram)
{
    static const char filler[FALCON_RESULT_MAX];
    struct call_batch batch = {0};
    size_t count = 0;
    while (call_batch_add(&batch, &(struct call_result){.data = {filler, sizeof filler}}))
        count++;
    struct wire_packet packet;
    call_batch_seal(&(struct call_batch_key){0}, &batch, &packet);
    assert_true(count == 4 && packet.results_size <= WIRE_RESULTS_MAX);
}

/* The submitter's clock is 1,000 s ahead. */
static bool admits(const struct replay_window *window, int64_t now, int64_t issued_at)
{
    return replay_admits(window, now, issued_at + 1000 * SECOND, PLACEMENT_FUNCTIONS);
}

TEST(a_recorded_call_is_refused_when_old_or_from_before_the_session)
{
    struct replay_window *window = mem_new(struct replay_window);
    assert_false(admits(window, 10 * SECOND, 10 * SECOND + 1));
    replay_set_clock(window, 10 * SECOND, 1010 * SECOND);
    assert_false(admits(window, 10 * SECOND, 10 * SECOND));
    assert_true(admits(window, 11 * SECOND, 10 * SECOND + 1));
    assert_false(admits(window, 11 * SECOND + 1, 10 * SECOND + 1));

    replay_set_clock(window, 11 * SECOND, 1020 * SECOND); /* its submitter was away for 9 s */
    assert_true(admits(window, 20 * SECOND, 20 * SECOND));

    assert_false(replay_admits(window, 20 * SECOND, 1020 * SECOND, GPU));
    replay_note_grant(window, GPU);
    assert_true(replay_admits(window, 20 * SECOND, 1020 * SECOND, GPU));
    free(window);
}

TEST(no_serial_is_new_twice_in_any_order)
{
    enum { SERIALS = 8 * REPLAY_SERIALS };
    struct replay_window *window = mem_new(struct replay_window);
    bool *seen = mem_array(bool, SERIALS + REPLAY_SERIALS * 2);
    uint64_t seed = 1;
    uint64_t newest = 0;
    for (uint32_t front = 0; front < SERIALS;
         front += test_random(&seed, 50000) ? 1 : REPLAY_SERIALS) {
        uint64_t serial =
            front + test_random(&seed, test_random(&seed, 9999) ? 2000 : REPLAY_SERIALS * 2);
        bool is_new = replay_see(window, serial);
        assert_false(is_new && seen[serial]);
        assert_true(is_new || seen[serial] || serial + REPLAY_SERIALS - 64 < newest);
        seen[serial] = true;
        newest = serial > newest ? serial : newest;
    }
    free(seen);
    free(window);
}

TEST(a_heap_gives_its_items_in_order)
{
    struct heap heap = {0};
    int64_t keys[500];
    uint64_t seed = 1;
    for (size_t i = 0; i < ARRAY_LENGTH(keys); i++) {
        keys[i] = test_random(&seed, 200);
        heap_push(&heap, keys[i], &keys[i]);
    }
    for (int64_t last = 0; heap.count;) {
        int64_t *key = heap_pop(&heap);
        assert_true(*key >= last);
        last = *key;
        *key = -1;
    }
    heap_free(&heap);
}

RUN_TESTS(cmocka_unit_test(calls_results_and_names_keep_their_bytes),
          cmocka_unit_test(a_call_opens_only_unaltered_and_in_its_own_job_and_task),
          cmocka_unit_test(calls_open_in_any_order_and_none_shares_its_keystream),
          cmocka_unit_test(results_open_only_whole_and_in_their_own_job_and_session),
          cmocka_unit_test(a_batch_of_the_longest_results_fits_a_datagram),
          cmocka_unit_test(a_recorded_call_is_refused_when_old_or_from_before_the_session),
          cmocka_unit_test(no_serial_is_new_twice_in_any_order),
          cmocka_unit_test(a_heap_gives_its_items_in_order))
