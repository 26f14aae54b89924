#include "falcon/exec/binding.h"

#include <string.h>

#include "base/clock.h"
#include "base/mem.h"

enum { ANY_NODE = -1 };

struct binding_table {
    struct amounts room;
    uint16_t gpu_count;
    uint64_t taken_gpus;
    struct binding_cpu *cpus; /* in order of node, core and id */
    size_t cpu_count;
    cpu_set_t taken_cpus;
    struct binding_locks locks;
};

static uint64_t rank_of(const struct binding_cpu *cpu)
{
    return (uint64_t)cpu->node << 32 | (uint64_t)cpu->core << 16 | cpu->id;
}

static int compare_cpus(const void *a, const void *b)
{
    return (rank_of(a) > rank_of(b)) - (rank_of(a) < rank_of(b));
}

struct binding_table *binding_table_create(const struct amounts *capacity,
                                           const struct binding_cpu *cpus, size_t cpu_count,
                                           const struct binding_locks *locks)
{
    struct binding_table *table = mem_new(struct binding_table);
    table->room = *capacity;
    table->room.time_ns = NEVER;
    table->gpu_count = capacity->gpus;
    table->cpu_count = cpu_count;
    if (cpu_count) {
        table->cpus = mem_array(struct binding_cpu, cpu_count);
        memcpy(table->cpus, cpus, cpu_count * sizeof *cpus);
        qsort(table->cpus, cpu_count, sizeof *cpus, compare_cpus);
    }
    if (locks)
        table->locks = *locks;
    return table;
}

void binding_table_destroy(struct binding_table *table)
{
    if (table)
        free(table->cpus);
    free(table);
}

static bool try_lock(const struct binding_table *table, enum binding_kind kind, unsigned number,
                     unsigned others)
{
    return !table->locks.try_lock ||
           table->locks.try_lock(table->locks.context, kind, number, others);
}

static void unlock(const struct binding_table *table, enum binding_kind kind, unsigned number)
{
    if (table->locks.unlock)
        table->locks.unlock(table->locks.context, kind, number);
}

static void release_gpus(struct binding_table *table, uint64_t gpus)
{
    for (unsigned index = 0; index < table->gpu_count; index++)
        if (gpus >> index & 1)
            unlock(table, BINDING_GPU, index);
    table->taken_gpus &= ~gpus;
}

static bool take_gpus(struct binding_table *table, struct binding *binding)
{
    unsigned wanted = binding->needs.gpus;
    for (unsigned index = 0; wanted && index < table->gpu_count; index++) {
        if (!(table->taken_gpus >> index & 1) && try_lock(table, BINDING_GPU, index, 0)) {
            binding->gpus |= UINT64_C(1) << index;
            wanted--;
        }
    }
    table->taken_gpus |= binding->gpus;
    if (wanted)
        release_gpus(table, binding->gpus);
    return !wanted;
}

static void release_cpus(struct binding_table *table, const cpu_set_t *cpus)
{
    for (size_t i = 0; i < table->cpu_count; i++) {
        unsigned id = table->cpus[i].id;
        if (CPU_ISSET(id, cpus)) {
            unlock(table, BINDING_CPU, id);
            CPU_CLR(id, &table->taken_cpus);
        }
    }
}

static int emptiest_node(const struct binding_table *table)
{
    int best = ANY_NODE;
    size_t most = 0;
    size_t count = 0;
    for (size_t i = 0; i < table->cpu_count; i++) {
        const struct binding_cpu *cpu = &table->cpus[i];
        count =
            (i && cpu[-1].node == cpu->node ? count : 0) + !CPU_ISSET(cpu->id, &table->taken_cpus);
        if (count > most) {
            most = count;
            best = cpu->node;
        }
    }
    return best;
}

struct cpu_search {
    size_t wanted;
    cpu_set_t *found;
    unsigned others;   /* how many other executors may have a cpu too */
    cpu_set_t refused; /* more than that have them */
};

static bool is_free(const struct binding_table *table, const struct cpu_search *search, unsigned id)
{
    return !CPU_ISSET(id, &table->taken_cpus) && !CPU_ISSET(id, &search->refused);
}

/* Takes free cpus of a node. With `idle_cores`, it passes over a core that is partly in use. */
static void search_cpus(struct binding_table *table, struct cpu_search *search, int node,
                        bool idle_cores)
{
    const struct binding_cpu *cpus = table->cpus;
    for (size_t first = 0, end = 0; search->wanted && first < table->cpu_count; first = end) {
        bool is_idle = true;
        for (; end < table->cpu_count && cpus[end].core == cpus[first].core; end++)
            is_idle &= is_free(table, search, cpus[end].id);
        for (size_t i = first; i < end && search->wanted && (is_idle || !idle_cores); i++) {
            unsigned id = cpus[i].id;
            if ((node != ANY_NODE && cpus[i].node != node) || !is_free(table, search, id))
                continue;
            if (try_lock(table, BINDING_CPU, id, search->others)) {
                CPU_SET(id, search->found);
                CPU_SET(id, &table->taken_cpus);
                search->wanted--;
            } else {
                CPU_SET(id, &search->refused);
                is_idle = false;
            }
        }
    }
}

/* Where other executors leave too few, it takes those that the fewest of them have. */
static void take_cpus(struct binding_table *table, struct binding *binding)
{
    struct cpu_search search = {.wanted = binding->needs.cpus, .found = &binding->cpus};
    if (!search.wanted || search.wanted > table->cpu_count - (size_t)CPU_COUNT(&table->taken_cpus))
        return;
    const int nodes[] = {emptiest_node(table), ANY_NODE};
    for (; search.wanted && search.others < BINDING_HOLDERS_MAX; search.others++) {
        CPU_ZERO(&search.refused);
        for (size_t i = 0; i < ARRAY_LENGTH(nodes); i++) {
            search_cpus(table, &search, nodes[i], true);
            search_cpus(table, &search, nodes[i], false);
        }
    }
    if (search.wanted) {
        release_cpus(table, &binding->cpus);
        CPU_ZERO(&binding->cpus);
    }
}

/* To amounts.h, 0 cpus are one. But an idle worker that is bound to no cpu keeps none from others,
 * so that one is not counted here. */
enum binding_outcome binding_take(struct binding_table *table, const struct amounts *needs,
                                  struct binding *binding)
{
    struct amounts room = table->room;
    room.cpus = needs->cpus ? room.cpus : 1;
    if (!amounts_fit(needs, &room))
        return BINDING_NO_ROOM;
    *binding = (struct binding){.needs = *needs};
    if (!take_gpus(table, binding))
        return BINDING_LOCKED;
    take_cpus(table, binding);
    amounts_subtract(&room, needs);
    room.cpus = table->room.cpus - needs->cpus;
    table->room = room;
    return BINDING_TAKEN;
}

void binding_release(struct binding_table *table, const struct binding *binding)
{
    release_gpus(table, binding->gpus);
    release_cpus(table, &binding->cpus);
    binding_add_to_room(binding, &table->room);
}

bool binding_has_gpus_taken(const struct binding_table *table)
{
    return table->taken_gpus != 0;
}

struct amounts binding_room(const struct binding_table *table)
{
    return table->room;
}

void binding_add_to_room(const struct binding *binding, struct amounts *room)
{
    uint16_t cpus = room->cpus + binding->needs.cpus;
    amounts_add(room, &binding->needs);
    room->cpus = cpus;
}

bool binding_is_in_the_way(const struct binding *binding, const struct amounts *needs,
                           const struct amounts *room)
{
    const struct amounts *held = &binding->needs;
    bool is_in_the_way = (held->cpus && needs->cpus > room->cpus) ||
                         (held->gpus && needs->gpus > room->gpus) ||
                         (held->memory_bytes && needs->memory_bytes > room->memory_bytes);
    for (size_t i = 0; i < held->named_count; i++) {
        uint32_t id = held->named[i].id;
        is_in_the_way |= amounts_of_name(needs, id) > amounts_of_name(room, id);
    }
    return is_in_the_way;
}
