/* Counts the passes that tasks take through each profile. On an ASIC every pass crosses the
 * recirculation port once, so these counts bound its rate. */

#include "support/rig.h"
#include "support/test.h"

enum { SUBMITTER = 1, EXECUTOR = 11 };

static struct rig rig;

/* The profile gets one more register, which each pass adds 1 to. */
static int start(void **state)
{
    const struct rig_profile *profile = rig_profile;
    const char *rest = strstr(profile->text, "\textract ");
    assert_non_null(rest);
    AUTO_FREE char *text = mem_printf("regarray passes size 1 initval 0\n%.*s"
                                      "regadd passes m.pna_main_input_metadata_input_port 1\n%s",
                                      (int)(rest - profile->text), profile->text, rest);
    rig_profile = &(struct rig_profile){profile->name, text, profile->abilities};
    rig_start(&rig);
    rig_profile = profile;
    return 0;
}

static int stop(void **state)
{
    rig_stop(&rig);
    return 0;
}

static uint64_t passes_of(uint8_t host, enum wire_op op, uint16_t count)
{
    rig_set(&rig, "passes", 0);
    rig_send(&rig, rig_host(host), &(struct wire_packet){.op = op, .count = count});
    return control_plane_read(rig.engine, "passes");
}

TEST(with_a_backlog_a_task_takes_three_passes_and_its_list_two_more)
{
    assert_int_equal(passes_of(SUBMITTER, WIRE_SUBMIT, WIRE_LIST_MAX), WIRE_LIST_MAX + 2);
    for (size_t i = 0; i < WIRE_LIST_MAX; i++)
        assert_int_equal(passes_of(EXECUTOR, WIRE_COMPLETE, 1), 2);
    assert_int_equal(control_plane_read(rig.engine, "dispatched"), WIRE_LIST_MAX);
}

TEST(with_idle_executors_a_task_takes_four)
{
    for (size_t i = 0; i < WIRE_LIST_MAX; i++)
        assert_int_equal(passes_of(EXECUTOR, WIRE_COMPLETE, 1), 2);
    assert_int_equal(passes_of(SUBMITTER, WIRE_SUBMIT, WIRE_LIST_MAX), 2 * WIRE_LIST_MAX + 2);
    assert_int_equal(control_plane_read(rig.engine, "dispatched"), WIRE_LIST_MAX);
}

#define ON_RIG(name)                                                                               \
    {                                                                                              \
        cmocka_unit_test_setup_teardown(name, start, stop), 0                                      \
    }

RUN_TESTS_ON_PROFILES(ON_RIG(with_a_backlog_a_task_takes_three_passes_and_its_list_two_more),
                      ON_RIG(with_idle_executors_a_task_takes_four))
