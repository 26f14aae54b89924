/* Calls and results cannot be altered, moved to another job, or run again. */

#include "support/test.h"

#include <sodium.h>

#include "base/heap.h"
#include "falcon/core/ledger.h"
#include "falcon/proto/key.h"
#include "falcon/proto/placement.h"

enum { JOB = 77, SERIAL = 5, GPU = 0x111 };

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
    call_seal(&keys, SERIAL,
              &(struct call){call_function_id(span_of("spin")), 3 * SECOND, argument}, &detail);
    return detail;
}

static struct wire_packet with_results(void)
{
    const struct call_keys keys = keys_of(JOB);
    struct wire_packet packet;
    call_results_start(&packet, &(struct wire_task){.job = JOB, .home = {1, 2}}, span_of("n1"));
    call_results_add(&packet, &(struct call_result){SERIAL, 3, 0x0102, 0x0304, BYTES("a\0b")});
    call_results_seal(&keys, &packet);
    return packet;
}

/* The expected values were computed from falcon-protocol(7), with other implementations of BLAKE2b
 * and SipHash. */
TEST(calls_results_and_names_keep_their_bytes)
{
    char room[WIRE_SIZE_MAX];
    struct wire_packet list = {.op = WIRE_SUBMIT,
                               .count = 1,
                               .priority = 2,
                               .full = true,
                               .tasks = {{.job = JOB, .serial = SERIAL, .nodes = {7, 8, 9}}},
                               .details = {sealed(span_of("1ms"))}};
    assert_string_equal(hex(room, wire_encode(&list, 9, room).size),
                        "4661010101000001000000000000000900000000000000020000000000000000"
                        "0000000000000000000000000000004d00000000000000050000000000000000"
                        "0007000800090000000000000000000128f65d0dbba92a39000000002dc6c003"
                        "316d730000000000000000000000000000000000000000000000000000000000"
                        "0000000000000000000000000000000000000000000000000000000000000000"
                        "8c18a936ed26384d");
    struct wire_packet done = with_results();
    done.count = 1;
    done.place = (struct wire_place){placement_id(span_of("n1")), placement_id(span_of("r1")),
                                     PLACEMENT_FUNCTIONS | placement_tags(BYTES("gpu\0"))};
    assert_string_equal(hex(room, wire_encode(&done, 9, room).size),
                        "46610103010000010000000000000009000000000000000000006007000053e0"
                        "0008000500800005000000000000004d00000000000000010000000100020000"
                        "0000000000000000126dc9677e6a8edf026e3100000000000000050000000000"
                        "000102000000000304030003610062");
}

TEST(a_call_opens_only_unaltered_and_in_its_own_job_and_task)
{
    const struct call_keys keys = keys_of(JOB);
    const struct call_keys others = keys_of(JOB + 1);
    char argument[FALCON_ARGUMENT_MAX] = "a\0b";
    struct wire_detail detail = sealed((struct span){argument, sizeof argument});
    struct call call = {0};
    assert_true(call_is_present(&detail) && call_open(&keys, SERIAL, &detail, &call));
    assert_span_equal(call.argument, (struct span){argument, sizeof argument});
    assert_int_equal(call.issued_at, 3 * SECOND);
    assert_false(call_open(&others, SERIAL, &detail, &call));
    assert_false(call_open(&keys, SERIAL + 1, &detail, &call));
    for (size_t bit = 0; bit < 8 * sizeof detail; bit++) {
        struct wire_detail altered = detail;
        ((uint8_t *)&altered)[bit / 8] ^= (uint8_t)(1 << bit % 8);
        assert_false(call_open(&keys, SERIAL, &altered, &call));
    }
}

TEST(results_open_only_whole_and_in_their_own_job)
{
    const struct call_keys keys = keys_of(JOB);
    const struct call_keys others = keys_of(JOB + 1);
    const struct wire_packet packet = with_results();
    struct span node;
    struct span rest;
    struct call_result result = {0};
    assert_true(call_results_open(&keys, &packet, &node, &rest) &&
                call_results_next(&rest, &result));
    assert_true(result.serial == SERIAL && result.exit == 3 && result.started_at == 0x0102 &&
                result.run_ns == 0x0304);
    assert_span_equal(result.data, BYTES("a\0b"));
    assert_false(call_results_next(&rest, &result));
    assert_false(call_results_open(&others, &packet, &node, &rest));
    for (size_t at = 0; at < packet.results_size; at++) {
        struct wire_packet altered = packet;
        altered.results[at] ^= 1;
        assert_false(call_results_open(&keys, &altered, &node, &rest));
        altered = packet;
        altered.results_size = at;
        assert_false(call_results_open(&keys, &altered, &node, &rest));
    }
}

TEST(the_longest_result_fits_behind_the_longest_name)
{
    static const char filler[FALCON_RESULT_MAX];
    struct wire_packet packet;
    call_results_start(&packet, &(struct wire_task){0}, (struct span){filler, PLACEMENT_NAME_MAX});
    while (call_results_add(&packet, &(struct call_result){.data = {filler, sizeof filler}}))
        assert_true(packet.results_size <= WIRE_RESULTS_MAX);
    assert_int_equal(packet.tasks[0].serial, 4);
}

/* The submitter's clock is 1,000 s ahead. */
static bool admit(struct ledger *ledger, int64_t now, uint64_t serial, int64_t issued_at)
{
    return ledger_admit(ledger, now, serial, issued_at + 1000 * SECOND, PLACEMENT_FUNCTIONS);
}

TEST(a_recorded_call_is_refused_when_repeated_old_or_from_before_the_stream)
{
    struct ledger *ledger = mem_new(struct ledger);
    assert_false(admit(ledger, 10 * SECOND, 1, 10 * SECOND));
    ledger_set_clock(ledger, 10 * SECOND, 1010 * SECOND);
    assert_false(admit(ledger, 10 * SECOND, 1, 10 * SECOND - 1));
    assert_true(admit(ledger, 10 * SECOND, 1, 10 * SECOND));
    assert_false(admit(ledger, 10 * SECOND, 1, 10 * SECOND));
    assert_false(admit(ledger, 11 * SECOND, 2, 10 * SECOND));
    assert_true(admit(ledger, 11 * SECOND - 1, 2, 10 * SECOND));
    ledger_note_grant(ledger, 3, PLACEMENT_FUNCTIONS);
    assert_false(admit(ledger, 10 * SECOND, 3, 10 * SECOND));

    assert_false(ledger_admit(ledger, 10 * SECOND, 4, 1010 * SECOND, GPU));
    ledger_note_grant(ledger, 5, GPU);
    assert_true(ledger_admit(ledger, 10 * SECOND, 4, 1010 * SECOND, GPU));
    free(ledger);
}

TEST(no_serial_is_admitted_twice_in_any_order)
{
    enum { SERIALS = 8 * LEDGER_SERIALS };
    struct ledger *ledger = mem_new(struct ledger);
    bool *seen = mem_array(bool, SERIALS + LEDGER_SERIALS * 2);
    ledger_set_clock(ledger, 0, 1000 * SECOND);
    uint64_t seed = 1;
    uint64_t newest = 0;
    for (uint32_t front = 0; front < SERIALS;
         front += test_random(&seed, 50000) ? 1 : LEDGER_SERIALS) {
        uint64_t serial =
            front + test_random(&seed, test_random(&seed, 9999) ? 2000 : LEDGER_SERIALS * 2);
        bool admitted = admit(ledger, 0, serial, 0);
        assert_false(admitted && seen[serial]);
        assert_true(admitted || seen[serial] || serial + LEDGER_SERIALS - 64 < newest);
        seen[serial] = true;
        newest = serial > newest ? serial : newest;
    }
    free(seen);
    free(ledger);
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
          cmocka_unit_test(results_open_only_whole_and_in_their_own_job),
          cmocka_unit_test(the_longest_result_fits_behind_the_longest_name),
          cmocka_unit_test(a_recorded_call_is_refused_when_repeated_old_or_from_before_the_stream),
          cmocka_unit_test(no_serial_is_admitted_twice_in_any_order),
          cmocka_unit_test(a_heap_gives_its_items_in_order))
