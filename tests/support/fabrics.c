#include "support/fabrics.h"

#include <ctype.h>

#include "base/clock.h"
#include "fabric/levels.h"
#include "support/test.h"

static void add_hosts(struct fabric *fabric, uint32_t switch_index, uint32_t count)
{
    while (count--)
        fabric_add_host(fabric, mem_printf("h%u", fabric->host_count), switch_index);
}

static struct fabric *with_switches(uint32_t count)
{
    struct fabric *fabric = mem_new(struct fabric);
    for (uint32_t i = 0; i < count; i++)
        fabric_add_switch(fabric, mem_printf("s%u", i));
    return fabric;
}

static struct fabric *with_levels(struct fabric *fabric)
{
    struct error error;
    assert_true(levels_assign(fabric, &error));
    return fabric;
}

void fabrics_fail(struct fabric *fabric, uint32_t first, uint32_t end, uint32_t count,
                  uint64_t *seed)
{
    while (count) {
        struct fabric_link *link = &fabric->links[first + test_random(seed, end - first)];
        count -= link->up;
        link->up = false;
    }
}

struct fabric *fabrics_two_levels(uint64_t *seed)
{
    uint32_t leaves = 3 + test_random(seed, 7);
    uint32_t spines = 2 + test_random(seed, 4);
    uint32_t size = 1 + test_random(seed, 8);
    uint32_t bundle = 1 + test_random(seed, 3);
    struct fabric *fabric = with_switches(leaves + spines);
    for (uint32_t i = 0; i < fabric->switch_count; i++)
        fabric->switches[i].level = 1 + (i >= leaves);
    for (uint32_t leaf = 0; leaf < leaves; leaf++) {
        add_hosts(fabric, leaf, (leaf < 3) + test_random(seed, size + 1));
        for (uint32_t spine = leaves; spine < leaves + spines; spine++)
            for (uint32_t i = 1 + test_random(seed, bundle); i > 0; i--)
                fabric_add_link(fabric, leaf, spine);
    }
    if (test_random(seed, 4) == 0)
        add_hosts(fabric, leaves, 1 + test_random(seed, 3));
    if (test_random(seed, 4) == 0) {
        uint32_t leaf = test_random(seed, 3);
        fabric_add_link(fabric, leaf, test_random(seed, 3));
    }
    fabrics_fail(fabric, 0, fabric->link_count, test_random(seed, fabric->link_count * 2 / 5),
                 seed);
    return fabric;
}

struct fabric *fabrics_any(uint64_t *seed)
{
    uint32_t count = 1 + test_random(seed, 12);
    struct fabric *fabric = with_switches(count);
    for (uint32_t i = 0; i < count; i++) {
        add_hosts(fabric, i, (i == 0) + test_random(seed, 4));
        if (i)
            fabric_add_link(fabric, i, test_random(seed, i));
    }
    for (uint32_t i = test_random(seed, 2 * count); i > 0; i--) {
        uint32_t from = test_random(seed, count);
        fabric_add_link(fabric, from, test_random(seed, count));
    }
    fabrics_fail(fabric, 0, fabric->link_count, fabric->link_count / 8, seed);
    return with_levels(fabric);
}

static uint32_t switch_of(struct fabric *fabric, char letter)
{
    for (uint32_t i = 0; i < fabric->switch_count; i++)
        if (fabric->switches[i].name[0] == letter)
            return i;
    fabric_add_switch(fabric, mem_printf("%c", letter));
    return fabric->switch_count - 1;
}

struct fabric *fabrics_from_text(const char *text)
{
    struct fabric *fabric = mem_new(struct fabric);
    for (struct span rest = span_of(text), word; span_split(&rest, ' ', &word);) {
        uint32_t node = switch_of(fabric, word.data[0]);
        if (isdigit((unsigned char)word.data[1]))
            add_hosts(fabric, node, (uint32_t)(word.data[1] - '0'));
        for (size_t i = 2; i < word.size; i++)
            fabric_add_link(fabric, node, switch_of(fabric, word.data[i]));
    }
    return with_levels(fabric);
}

void fabrics_ignore_warning(void *context, const char *text)
{
}

static void refuse_warning(void *context, const char *text)
{
    fail_msg("warned: %s", text);
}

static void ignore_progress(const char *stage, uint64_t done, uint64_t total)
{
}

struct planner_context fabrics_context(uint64_t seed)
{
    return (struct planner_context){{seed}, 60 * SECOND, refuse_warning, ignore_progress};
}
