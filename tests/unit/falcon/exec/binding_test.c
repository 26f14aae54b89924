#include "support/test.h"

#include "falcon/exec/binding.h"

enum { CPUS = 8, GPUS = 4 };

/* Two nodes of two cores, whose threads are numbered as Linux does on x86: N and N + 4. */
static const struct binding_cpu machine[CPUS] = {{0, 0, 0}, {1, 1, 0}, {2, 2, 1}, {3, 3, 1},
                                                 {4, 0, 0}, {5, 1, 0}, {6, 2, 1}, {7, 3, 1}};

/* How many tables hold each, by kind and number. */
struct holders {
    unsigned counts[2][CPUS];
};

static bool try_lock(void *context, enum binding_kind kind, unsigned number, unsigned others)
{
    unsigned *count = &((struct holders *)context)->counts[kind][number];
    bool is_granted = *count <= others;
    *count += is_granted;
    return is_granted;
}

static void unlock(void *context, enum binding_kind kind, unsigned number)
{
    assert_true(((struct holders *)context)->counts[kind][number]--);
}

static uint64_t held(const struct holders *holders, enum binding_kind kind)
{
    uint64_t mask = 0;
    for (unsigned number = 0; number < CPUS; number++)
        mask |= (uint64_t)(holders->counts[kind][number] > 0) << number;
    return mask;
}

static struct binding_table *create(uint16_t cpus, void *locked)
{
    return binding_table_create(&(struct amounts){.cpus = cpus, .gpus = GPUS, .memory_bytes = 100},
                                machine, CPUS, &(struct binding_locks){try_lock, unlock, locked});
}

static uint64_t mask_of(const struct binding *binding)
{
    uint64_t mask = 0;
    for (unsigned id = 0; id < CPUS; id++)
        mask |= (uint64_t)CPU_ISSET(id, &binding->cpus) << id;
    return mask;
}

static uint64_t take_cpus(struct binding_table *table, uint16_t count)
{
    struct binding binding;
    assert_int_equal(binding_take(table, &(struct amounts){.cpus = count}, &binding),
                     BINDING_TAKEN);
    return mask_of(&binding);
}

TEST(prefers_one_node_and_idle_cores)
{
    struct holders locked = {0};
    struct binding_table *table = create(CPUS, &locked);
    assert_int_equal(take_cpus(table, 1), 0x01);
    assert_int_equal(take_cpus(table, 3), 0x4c);
    assert_int_equal(take_cpus(table, 2), 0x22);
    assert_int_equal(take_cpus(table, 2), 0x90);
    binding_table_destroy(table);
}

TEST(leaves_a_task_unbound_if_too_few_real_cpus_are_free)
{
    struct holders locked = {0};
    struct binding_table *table = create(100, &locked);
    assert_int_equal(take_cpus(table, 0), 0);
    assert_int_equal(take_cpus(table, 9), 0);
    assert_int_equal(take_cpus(table, 4), 0x33);
    assert_int_equal(take_cpus(table, 5), 0);
    locked.counts[BINDING_CPU][2] = BINDING_HOLDERS_MAX;
    assert_int_equal(take_cpus(table, 4), 0);
    assert_int_equal(held(&locked, BINDING_CPU), 0x37);
    assert_int_equal(take_cpus(table, 2), 0x88);
    binding_table_destroy(table);
}

TEST(takes_the_cpus_that_the_fewest_other_executors_have)
{
    struct holders locked = {.counts[BINDING_CPU] = {3, 3, 2, 3, 1, 3, 3, 0}};
    struct binding_table *table = create(CPUS, &locked);
    assert_int_equal(take_cpus(table, 2), 0x90);
    assert_int_equal(take_cpus(table, 1), 0x04);
    assert_int_equal(take_cpus(table, 5), 0x6b);
    binding_table_destroy(table);
}

TEST(takes_all_of_64_gpus_without_cpus_or_locks)
{
    const struct amounts all = {.cpus = 1, .gpus = AMOUNTS_GPUS_MAX};
    struct binding_table *table = binding_table_create(&all, NULL, 0, NULL);
    struct binding binding;
    assert_int_equal(binding_take(table, &all, &binding), BINDING_TAKEN);
    assert_int_equal(binding.gpus, UINT64_MAX);
    assert_true(binding_has_gpus_taken(table));
    binding_release(table, &binding);
    assert_false(binding_has_gpus_taken(table));
    binding_table_destroy(table);
}

TEST(only_what_holds_a_lacking_resource_is_in_the_way)
{
    const struct binding gpu = {.needs = {.gpus = 1}};
    const struct binding memory = {.needs = {.memory_bytes = 10}};
    const struct binding licence = {.needs = {.named_count = 1, .named = {{7, 1}}}};
    const struct amounts needs = {
        .gpus = 1, .memory_bytes = 5, .named_count = 1, .named = {{7, 1}}};
    struct amounts room = {.memory_bytes = 5, .named_count = 1, .named = {{7, 0}}};
    assert_false(binding_is_in_the_way(&memory, &needs, &room));
    assert_true(binding_is_in_the_way(&gpu, &needs, &room));
    binding_add_to_room(&gpu, &room);
    assert_false(binding_is_in_the_way(&gpu, &needs, &room));
    assert_true(binding_is_in_the_way(&licence, &needs, &room));
    assert_int_equal(room.cpus, 0);
}

enum { PLACES = 12 };

/* Even places belong to the first table, and odd ones to the second. */
struct host {
    struct binding_table *tables[2];
    struct holders locked;
    struct binding bindings[PLACES]; /* zeroed while a place is empty */
    bool is_used[PLACES];
};

static enum binding_outcome expected_outcome(const struct host *host, size_t place,
                                             struct amounts sum)
{
    int wanted_gpus = sum.gpus;
    for (size_t i = place % 2; i < PLACES; i += 2) {
        sum.cpus += host->bindings[i].needs.cpus;
        sum.gpus += host->bindings[i].needs.gpus;
        sum.memory_bytes += host->bindings[i].needs.memory_bytes;
    }
    if (sum.cpus > CPUS || sum.gpus > GPUS || sum.memory_bytes > 100)
        return BINDING_NO_ROOM;
    return wanted_gpus + __builtin_popcountll(held(&host->locked, BINDING_GPU)) > GPUS
               ? BINDING_LOCKED
               : BINDING_TAKEN;
}

static void take_at_random(struct host *host, size_t place, uint64_t *seed)
{
    struct amounts needs = {.cpus = (uint16_t)test_random(seed, 5)};
    needs.gpus = (uint16_t)test_random(seed, 3);
    needs.memory_bytes = test_random(seed, 50);
    enum binding_outcome expected = expected_outcome(host, place, needs);
    uint64_t busy = held(&host->locked, BINDING_CPU);
    int lacking = needs.cpus - (CPUS - __builtin_popcountll(busy));
    struct binding binding;
    assert_int_equal(binding_take(host->tables[place % 2], &needs, &binding), expected);
    if (expected != BINDING_TAKEN)
        return;
    assert_int_equal(__builtin_popcountll(binding.gpus), needs.gpus);
    assert_int_equal(CPU_COUNT(&binding.cpus), needs.cpus);
    assert_int_equal(__builtin_popcountll(mask_of(&binding) & busy), lacking > 0 ? lacking : 0);
    host->bindings[place] = binding;
    host->is_used[place] = true;
}

TEST(two_tables_on_one_host_share_only_the_cpus_that_they_must)
{
    struct host host = {.tables = {create(CPUS, &host.locked), create(CPUS, &host.locked)}};
    uint64_t seed = 1;
    for (size_t step = 0; step < 20000; step++) {
        size_t place = test_random(&seed, PLACES);
        if (host.is_used[place]) {
            binding_release(host.tables[place % 2], &host.bindings[place]);
            host.bindings[place] = (struct binding){0};
            host.is_used[place] = false;
        } else {
            take_at_random(&host, place, &seed);
        }
        uint64_t cpus[2] = {0};
        uint64_t gpus = 0;
        for (size_t i = 0; i < PLACES; i++) {
            const struct binding *b = &host.bindings[i];
            assert_false(cpus[i % 2] & mask_of(b) || gpus & b->gpus);
            cpus[i % 2] |= mask_of(b);
            gpus |= b->gpus;
        }
        assert_int_equal(held(&host.locked, BINDING_CPU), cpus[0] | cpus[1]);
        assert_int_equal(held(&host.locked, BINDING_GPU), gpus);
    }
    binding_table_destroy(host.tables[0]);
    binding_table_destroy(host.tables[1]);
}

RUN_TESTS(cmocka_unit_test(prefers_one_node_and_idle_cores),
          cmocka_unit_test(leaves_a_task_unbound_if_too_few_real_cpus_are_free),
          cmocka_unit_test(takes_the_cpus_that_the_fewest_other_executors_have),
          cmocka_unit_test(takes_all_of_64_gpus_without_cpus_or_locks),
          cmocka_unit_test(only_what_holds_a_lacking_resource_is_in_the_way),
          cmocka_unit_test(two_tables_on_one_host_share_only_the_cpus_that_they_must))
