#include "support/test.h"

#include "fabric/hostlist.h"
#include "fabric/json.h"
#include "fabric/levels.h"
#include "fabric/read.h"
#include "fabric/tree.h"
#include "io/lines.h"
#include "support/fabrics.h"

static const char *const dumps[] = {"cli/fabrics/odd.ibnetdiscover", "cli/fabrics/odd.ports",
                                    "cli/fabrics/odd.iblinkinfo"};

/* From a copy of just that size, so that a sanitizer sees any read beyond it. */
static struct fabric *parse(struct span text, struct error *error)
{
    char *copy = memcpy(mem_alloc(text.size, 1), text.data, text.size);
    struct fabric *fabric =
        fabric_parse((struct span){copy, text.size}, "x", fabrics_ignore_warning, error);
    free(copy);
    return fabric;
}

TEST(levels_are_found_wherever_hosts_hang)
{
    static const char *const cases[][2] = {
        {"a2 b2 s-ab t-ab", "1122"},
        {"a2", "1"},
        {"a3 b2 a-b", "12"},
        {"a4 b4 c4 s1 s-abc t-abc", "11122"}, /* hosts on a spine */
        {"a4 b4 s1 s-ab t-ab u-ab v-ab", "112222"},
        {"a2 b2 c2 s-abc t-abc a-b", "11122"}, /* between leaves */
        {"a2 b2 e0 s-abe t-abe", "11122"},     /* an empty leaf */
        {"a2 b2 c2 s-ac t-bc", "11122"},       /* no common spine */
        {"a2 b2 c2 d2 m-ab n-ab o-cd p-cd s-mo t-np", "1111222233"},
        {"a2 b2 c2 d2 m-ab n-ab o-cd p-cd s-mo t-np s1", "1111222233"},
        {"a2 b2 c2 d2 m-ab n-ab o-cd p-cd s-mo t-np m1", "1111222233"},
        {"a2 b2 c2 d2 m-ab n-ab o-cd p-cd s-mo t-np x4 x-st", "11112222332"}, /* a leaf on spines */
        {"a2 b2 c2 d2 m-ab n-ab o-cd p-cd s-mo t-np e-mn", "11112222331"},
        {"a9 b9 e0 s1 s-abe a-b", "1112"},
        {"a1 b4 c1 b-ac", "121"},
        {"a1 b1 c1 d1 b-ac c-d", "1221"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        struct fabric *fabric = fabrics_sketch(cases[i][0]);
        char levels[16] = "";
        for (uint32_t n = 0; n < fabric->switch_count; n++)
            levels[n] = (char)('0' + fabric->switches[n].level);
        if (strcmp(levels, cases[i][1]) != 0)
            fail_msg("%s: levels %s", cases[i][0], levels);
        fabric_destroy(fabric);
    }
}

/* A dump leaves out what is down. */
TEST(a_damaged_tree_keeps_its_levels_in_a_dump)
{
    for (uint64_t trial = 0, seed = 1; trial < 200; trial++) {
        struct fabric *tree = tree_create((struct tree_shape){2 + trial % 2, 4, 8});
        fabrics_fail(tree, 0, tree->link_count, trial % 2 ? 12 : 3, &seed);
        struct fabric *dump = fabric_copy(tree);
        dump->link_count = 0;
        for (uint32_t i = 0; i < tree->link_count; i++)
            if (tree->links[i].up)
                dump->links[dump->link_count++] = tree->links[i];
        dump->switches[0].level = 0;
        struct error error;
        assert_true(levels_settle(dump, &error));
        for (uint32_t i = 0; i < tree->switch_count; i++)
            assert_int_equal(dump->switches[i].level, tree->switches[i].level);
        fabric_destroy(tree);
        fabric_destroy(dump);
    }
}

TEST(host_lists_expand_as_in_slurm)
{
    struct buf words = {0};
    struct error error;
    size_t total = 0;
    assert_int_equal(
        hostlist_expand(span_of("n[08-10,9],,r[1-2]g[0-1]x, a"), &words, &total, &error),
        HOSTLIST_DONE);
    assert_int_equal(total, words.size);
    assert_span_equal(buf_span(&words),
                      BYTES("n08\0n09\0n10\0n9\0r1g0x\0r1g1x\0r2g0x\0r2g1x\0a\0"));
    const char *bad[] = {"n[", "n]", "n[]", "n[a]", "n[1-]", "n[[1]]", "n[2-1]", "n[0-9000000000]"};
    for (size_t i = 0; i < ARRAY_LENGTH(bad); i++)
        assert_int_equal(hostlist_expand(span_of(bad[i]), &words, &total, &error),
                         HOSTLIST_MALFORMED);
    const char *refused[] = {"n[0-2000000000]", "[1][1][1][1][1][1][1][1][1]"};
    for (size_t i = 0; i < ARRAY_LENGTH(refused); i++)
        assert_int_equal(hostlist_expand(span_of(refused[i]), &words, &total, &error),
                         HOSTLIST_REFUSED);
    buf_free(&words);
}

TEST(a_dump_cut_off_anywhere_is_refused_or_lacks_nothing)
{
    for (size_t i = 0; i < ARRAY_LENGTH(dumps); i++) {
        struct buf text = {0};
        struct error error;
        assert_true(lines_read_text(dumps[i], 1 << 20, &text, &error));
        struct fabric *whole = parse(buf_span(&text), &error);
        json_t *expected = fabric_to_json(whole);
        for (size_t size = 0; size < text.size; size += size + 400 < text.size ? 7 : 1) {
            struct fabric *part = parse((struct span){text.data, size}, &error);
            json_t *got = part ? fabric_to_json(part) : NULL;
            if (part ? !json_equal(got, expected) : error.status != STATUS_BAD_INPUT)
                fail_msg("%s, cut after %zu bytes", dumps[i], size);
            json_decref(got);
            fabric_destroy(part);
        }
        json_decref(expected);
        fabric_destroy(whole);
        buf_free(&text);
    }
}

TEST(whatever_a_damaged_dump_yields_can_be_written_and_read_again)
{
    uint32_t accepted = 0;
    for (uint64_t trial = 0, seed = 1; trial < 3000; trial++) {
        struct buf text = {0};
        struct error error;
        assert_true(lines_read_text(dumps[trial % ARRAY_LENGTH(dumps)], 1 << 20, &text, &error));
        text.data[test_random(&seed, (uint32_t)text.size)] =
            "019\"'#[]( \n\0\xff"[test_random(&seed, 13)];
        struct fabric *fabric = parse(buf_span(&text), &error);
        if (fabric) {
            json_t *document = fabric_to_json(fabric);
            struct fabric *again = fabric_from_json(document, &error);
            if (!again)
                fail_msg("trial %ju: %s", (uintmax_t)trial, error.text);
            accepted++;
            fabric_destroy(again);
            json_decref(document);
        }
        fabric_destroy(fabric);
        buf_free(&text);
    }
    assert_in_range(accepted, 300, 2700);
}

RUN_TESTS(cmocka_unit_test(levels_are_found_wherever_hosts_hang),
          cmocka_unit_test(a_damaged_tree_keeps_its_levels_in_a_dump),
          cmocka_unit_test(host_lists_expand_as_in_slurm),
          cmocka_unit_test(a_dump_cut_off_anywhere_is_refused_or_lacks_nothing),
          cmocka_unit_test(whatever_a_damaged_dump_yields_can_be_written_and_read_again))
