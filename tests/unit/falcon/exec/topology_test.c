#include "support/test.h"

#include "falcon/exec/topology.h"
#include "support/mock_root.h"

TEST(reads_the_core_and_node_of_each_cpu_in_the_affinity)
{
    mock_root_put("cpu/cpu1/topology/thread_siblings_list", "0-1\n");
    mock_root_put("cpu/cpu1/node0", "");
    mock_root_put("cpu/cpu2/topology/thread_siblings_list", "2\n");
    mock_root_put("cpu/cpu70/topology/thread_siblings_list", "6,70\n");
    mock_root_put("cpu/cpu70/node12", "");
    cpu_set_t affinity;
    CPU_ZERO(&affinity);
    CPU_SET(1, &affinity);
    CPU_SET(70, &affinity);
    CPU_SET(71, &affinity);
    struct binding_cpu cpus[CPU_SETSIZE];
    const struct binding_cpu expected[] = {{1, 0, 0}, {70, 6, 12}, {71, 71, 0}};
    assert_int_equal(topology_read("cpu", &affinity, cpus), ARRAY_LENGTH(expected));
    assert_memory_equal(cpus, expected, sizeof expected);
}

RUN_TESTS(IN_MOCK_ROOT(reads_the_core_and_node_of_each_cpu_in_the_affinity))
