#include "support/test.h"

#include "graph/colouring.h"

TEST(regular_graphs_of_every_degree_take_that_many_colours)
{
    enum { NODES_MAX = 40, DEGREE_MAX = 50 };
    struct random random = {1};
    for (uint32_t degree = 1; degree <= DEGREE_MAX; degree++) {
        for (uint32_t nodes = 1; nodes <= NODES_MAX; nodes += 3) {
            uint32_t right[NODES_MAX * DEGREE_MAX];
            uint16_t colours[NODES_MAX * DEGREE_MAX];
            for (uint32_t i = 0; i < nodes * degree; i++)
                right[i] = i / degree;
            random_shuffle(&random, right, (uint64_t)nodes * degree);
            colouring_solve(right, nodes, degree, colours, &random);
            uint64_t seen[2][NODES_MAX] = {0};
            for (uint32_t i = 0; i < nodes * degree; i++) {
                seen[0][i / degree] |= UINT64_C(1) << colours[i];
                seen[1][right[i]] |= UINT64_C(1) << colours[i];
            }
            for (uint32_t i = 0; i < 2 * nodes; i++)
                assert_int_equal(seen[i % 2][i / 2], (UINT64_C(1) << degree) - 1);
        }
    }
}

RUN_TESTS(cmocka_unit_test(regular_graphs_of_every_degree_take_that_many_colours))
