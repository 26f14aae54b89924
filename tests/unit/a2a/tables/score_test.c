#include "a2a/tables/score.h"

#include <sys/param.h>

#include "support/forwarding.h"
#include "support/test.h"

/* Follows one packet, and adds `weight` to each arc that it takes. Returns whether it arrives. */
static bool send_packet(const struct tables *tables, uint32_t from, uint32_t to, uint64_t *flows,
                        uint64_t weight)
{
    const struct fabric *fabric = tables->fabric;
    const uint32_t *tree = tables_tree(tables, tables_address(tables, to, 0));
    uint32_t at = fabric->hosts[from].switch_index;
    for (int hops = 0; hops < 100 && fabric->switches[at].up; hops++) {
        uint32_t arc = tree[at];
        if (!tables_is_arc(arc) || !fabric->links[arc / 2].up)
            return arc == TABLES_HERE;
        flows[arc] += weight;
        at = fabric->links[arc / 2].ends[1 - arc % 2];
    }
    return false;
}

static struct score check_score(const struct tables *tables)
{
    const struct fabric *fabric = tables->fabric;
    AUTO_FREE uint64_t *flows = mem_array(uint64_t, 2 * (size_t)fabric->link_count);
    uint64_t lost = 0, most = 0, phases = fabric->rank_count;
    for (uint32_t from = 0; from < fabric->rank_count; from++)
        for (uint32_t to = 0; to < fabric->rank_count; to++)
            if (from != to)
                lost +=
                    !send_packet(tables, from, to, flows, send_packet(tables, from, to, flows, 0));
    for (uint32_t arc = 0; arc < 2 * fabric->link_count; arc++) {
        most = MAX(most, flows[arc]);
        while (phases * fabric->links[arc / 2].lanes < flows[arc])
            phases++;
    }
    struct score score = score_tables(tables);
    assert_int_equal(score.max_cable_flows, most);
    assert_int_equal(score.min_phases, phases);
    assert_int_equal(score.unreachable_pairs, lost);
    assert_int_equal(score.credit_loop, forwarding_has_loop(tables));
    assert_true(most ? flows[score.busiest_arc] == most : score.busiest_arc == FABRIC_NONE);
    if (lost) {
        assert_int_not_equal(score.unreachable_from, score.unreachable_to);
        assert_false(send_packet(tables, score.unreachable_from, score.unreachable_to, flows, 0));
    }
    return score;
}

TEST(the_score_is_that_of_following_every_packet)
{
    enum { RUNS = 1000 };
    uint32_t lossy = 0, looping = 0;
    for (uint64_t i = 0, seed = 0; i < RUNS; i++) {
        struct fabric *fabric = forwarding_fabric(i);
        AUTO_FREE bool *dropped = mem_array(bool, fabric->host_count);
        for (uint32_t host = 1; host < fabric->host_count; host++)
            dropped[host] = test_random(&seed, 5) == 0;
        fabric_drop_ranks(fabric, dropped);
        for (uint32_t link = 0; link < fabric->link_count; link++)
            fabric->links[link].lanes = (uint8_t)(1 + test_random(&seed, 2));
        struct tables *tables =
            (i % 3 ? forwarding_up_down : forwarding_shortest)(fabric, test_random(&seed, 2));
        forwarding_damage(tables, test_random(&seed, 2) ? test_random(&seed, 20) : 0, &seed);
        struct score score = check_score(tables);
        lossy += score.unreachable_pairs > 0;
        looping += score.credit_loop;
        tables_destroy(tables);
        fabric_destroy(fabric);
    }
    assert_in_range(lossy, RUNS / 5, RUNS * 4 / 5);
    assert_in_range(looping, RUNS / 5, RUNS * 4 / 5);
}

RUN_TESTS(cmocka_unit_test(the_score_is_that_of_following_every_packet))
