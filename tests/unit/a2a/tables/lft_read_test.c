#include "a2a/tables/lft_read.h"

#include <sys/mman.h>
#include <unistd.h>

#include "a2a/tables/complete.h"
#include "a2a/tables/lft_write.h"
#include "fabric/fat_tree.h"
#include "fabric/read/read.h"
#include "io/file.h"
#include "io/lines.h"
#include "support/fabrics.h"
#include "support/forwarding.h"
#include "support/test.h"

static void assert_same_tables(const struct tables *actual, const struct tables *expected)
{
    assert_true(actual && expected && actual->lmc == expected->lmc &&
                memcmp(actual->entries, expected->entries,
                       forwarding_size(expected) * sizeof *expected->entries) == 0);
}

static struct tables *parse(struct span text, const struct fabric *fabric, struct error *error)
{
    int fd = memfd_create("tables", 0);
    assert_true(file_write_all(fd, text));
    AUTO_FREE char *path = mem_printf("/proc/self/fd/%d", fd);
    struct tables *tables = lft_read(path, fabric, fabrics_ignore_warning, error);
    file_close(&fd);
    return tables;
}

/* Numbers the ports, and gives out GUIDs and LIDs with gaps between them. */
static void give_addresses(struct fabric *fabric, uint32_t lmc, bool states_lmc)
{
    AUTO_FREE uint16_t *ports = mem_array(uint16_t, fabric->switch_count);
    for (uint32_t i = 0; i < fabric->switch_count; i++) {
        fabric->switches[i].lid = (uint16_t)(FABRIC_LID_MAX - 2 * i);
        fabric->switches[i].guid = UINT64_MAX - i;
    }
    for (uint32_t i = 0; i < fabric->host_count; i++) {
        struct fabric_host *host = &fabric->hosts[i];
        host->lid = (uint16_t)((1 + i + i / 3) << lmc);
        host->lmc = (uint8_t)(states_lmc ? lmc : FABRIC_NO_LMC);
        host->guid = 1 + i;
        host->port = ++ports[host->switch_index];
    }
    for (uint32_t arc = 0; arc < 2 * fabric->link_count; arc++) {
        struct fabric_link *link = &fabric->links[arc / 2];
        link->ports[arc % 2] = (uint16_t)(200 + ++ports[link->ends[arc % 2]]);
    }
}

TEST(written_tables_are_read_back)
{
    for (uint32_t i = 0; i < 120; i++) {
        struct error error;
        struct fabric *fabric = forwarding_fabric(i);
        give_addresses(fabric, i % 3, i % 5 > 1);
        struct tables *tables = forwarding_up_down(fabric, i % 3);
        assert_true(i % 7 == 0 || complete_tables(tables, NULL, false, &error));
        char path[] = "/tmp/falcon-lft-XXXXXX";
        close(mkstemp(path));
        struct output *output = output_open(path, &error);
        lft_write(output, tables, tables->lmc);
        assert_true(output_finish(output, true, &error));
        struct tables *again = lft_read(path, fabric, fabrics_ignore_warning, &error);
        unlink(path);
        if (!again)
            fail_msg("fabric %u: %s", i, error.text);
        assert_same_tables(again, tables);
        tables_destroy(again);
        tables_destroy(tables);
        fabric_destroy(fabric);
    }
}

TEST(tables_beyond_the_limit_are_refused)
{
    struct error error;
    struct fabric *fabric = fat_tree_create((struct fat_tree_shape){3, 16, 32});
    give_addresses(fabric, 0, true);
    fabric->hosts[0].lmc = FABRIC_LMC_MAX;
    AUTO(buf_free) struct buf text = {0};
    for (uint32_t i = 0; i < fabric->switch_count; i++)
        buf_printf(&text, "Unicast lids of switch guid 0x%jx\n",
                   (uintmax_t)fabric->switches[i].guid);
    assert_null(parse(buf_span(&text), fabric, &error));
    assert_contains(error.text, "at LMC 7, the tables have more entries than the limit");
    fabric_destroy(fabric);
}

struct sample {
    struct fabric *fabric;
    struct buf text;
    struct tables *tables;
};

static struct sample load_sample(const char *path)
{
    struct error error;
    struct sample sample = {
        .fabric = fabric_read("cli/tables/tree.ibnetdiscover", fabrics_ignore_warning, &error)};
    assert_true(lines_read_text(path, 1 << 20, &sample.text, &error));
    sample.tables = parse(buf_span(&sample.text), sample.fabric, &error);
    assert_non_null(sample.tables);
    return sample;
}

static void free_sample(struct sample *sample)
{
    tables_destroy(sample->tables);
    buf_free(&sample->text);
    fabric_destroy(sample->fabric);
}

TEST(a_file_cut_off_anywhere_is_refused_or_lacks_nothing)
{
    static const char *const paths[] = {"cli/tables/tree.opensm", "cli/tables/tree.dump_fts"};
    for (size_t i = 0; i < ARRAY_LENGTH(paths); i++) {
        AUTO(free_sample) struct sample sample = load_sample(paths[i]);
        for (size_t size = 0; size < sample.text.size;
             size += size + 1200 < sample.text.size ? 13 : 1) {
            struct error error;
            struct tables *tables =
                parse((struct span){sample.text.data, size}, sample.fabric, &error);
            if (tables)
                assert_same_tables(tables, sample.tables);
            else
                assert_int_equal(error.status, STATUS_BAD_INPUT);
            tables_destroy(tables);
        }
    }
}

TEST(a_warning_may_land_anywhere)
{
    AUTO(free_sample) struct sample sample = load_sample("cli/tables/tree.dump_fts");
    for (size_t at = 0; at < 600; at++) {
        struct error error;
        AUTO(buf_free) struct buf text = {0};
        buf_add(&text, (struct span){sample.text.data, at});
        buf_add_text(&text, "ibwarn: [4711] _do_madrpc: recv failed: Connection timed out\n"
                            "ibwarn: [4711] mad_rpc: _do_madrpc failed; dport (Lid 7)\n");
        buf_add(&text, span_skip(buf_span(&sample.text), at));
        struct tables *tables = parse(buf_span(&text), sample.fabric, &error);
        assert_same_tables(tables, sample.tables);
        tables_destroy(tables);
    }
}

RUN_TESTS(cmocka_unit_test(written_tables_are_read_back),
          cmocka_unit_test(tables_beyond_the_limit_are_refused),
          cmocka_unit_test(a_file_cut_off_anywhere_is_refused_or_lacks_nothing),
          cmocka_unit_test(a_warning_may_land_anywhere))
