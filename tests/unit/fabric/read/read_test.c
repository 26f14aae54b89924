#include "support/test.h"

#include <sys/mman.h>

#include "base/mem.h"
#include "fabric/json.h"
#include "fabric/levels.h"
#include "fabric/read/read.h"
#include "io/file.h"
#include "io/lines.h"
#include "support/fabrics.h"

static const char *const dumps[] = {"cli/fabrics/odd.ibnetdiscover", "cli/fabrics/odd.ports",
                                    "cli/fabrics/odd.iblinkinfo"};

static struct fabric *parse(struct span text, struct error *error)
{
    int fd = memfd_create("dump", 0);
    assert_true(file_write_all(fd, text));
    char *path = mem_printf("/proc/self/fd/%d", fd);
    struct fabric *fabric = fabric_read(path, fabrics_ignore_warning, error);
    free(path);
    file_close(&fd);
    return fabric;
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
            struct fabric *again = mem_new(struct fabric);
            if (!fabric_json_load(again, document, &error) || !levels_assign(again, &error))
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

RUN_TESTS(cmocka_unit_test(a_dump_cut_off_anywhere_is_refused_or_lacks_nothing),
          cmocka_unit_test(whatever_a_damaged_dump_yields_can_be_written_and_read_again))
