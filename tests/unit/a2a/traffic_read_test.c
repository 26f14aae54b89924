#include "a2a/traffic_read.h"

#include <sys/mman.h>

#include "io/file.h"
#include "support/fabrics.h"
#include "support/test.h"

/* Returns the counts with a slash after each row, or else the message. The ranks are "n1 mlx5_0",
 * "n1 mlx5_1" and "n2 mlx5_0", and h3 takes no part. */
static char *read_text(const char *text)
{
    static const char *const names[] = {"n1 mlx5_0", "n1 mlx5_1", "n2 mlx5_0"};
    struct fabric *fabric = fabrics_from_text("a2 b2 s-ab");
    for (uint32_t i = 0; i < ARRAY_LENGTH(names); i++) {
        free(fabric->hosts[i].name);
        fabric->hosts[i].name = mem_strdup(names[i]);
    }
    fabric_set_ranks(fabric, (uint32_t[]){0, 1, 2}, 3);
    int fd = memfd_create("matrix", 0);
    assert_true(file_write_all(fd, span_of(text)));
    AUTO_FREE char *path = mem_printf("/proc/self/fd/%d", fd);
    struct error error;
    AUTO_FREE uint32_t *counts = traffic_read(path, fabric, fabrics_ignore_warning, &error);
    AUTO(buf_free) struct buf result = {0};
    for (uint32_t i = 0; counts && i < 9; i++)
        buf_printf(&result, "%u%c", counts[i], i % 3 == 2 ? '/' : ' ');
    assert_true(counts || error.status == STATUS_BAD_INPUT);
    file_close(&fd);
    fabric_destroy(fabric);
    return mem_strdup(counts ? buf_text(&result) : error.text);
}

static void assert_reads(const char *text, const char *expected)
{
    AUTO_FREE char *result = read_text(text);
    assert_string_equal(result, expected);
}

static void assert_refuses(const char *text, const char *part)
{
    AUTO_FREE char *result = read_text(text);
    assert_contains(result, part);
}

TEST(a_matrix_is_read_as_programs_and_people_write_it)
{
    static const char *const texts[] = {
        "0 2 1\n3 0 0\n1 4 0\n",
        "0,2,1,,\n3,0,0,,\n1,4,0,,\n,,,,\n",
        "0,0;2,0;1,0\n3,0;0,0;0,0\n1,0;4,0;0,0\n",
        "0.000e+00 2.000e+00 1.000e+00\n3.000e+00 0.000e+00 0.000e+00\n1e0 4.0 0\n",
        "Blocks of run 7\n\n-\t2\t1\n3\t-\t0\n1\t4\t-\n",
        ",2,1\n3,,0\n1,4,\n",
        "# made by hand\n0 2 1\n# the second\n3 0 0\n1 4 0",
        ",0,1,2\n0,0,2,1\n1,3,0,0\n2,1,4,0\n",
        "rank,0,1,2\n2,1,4,0\n0,0,2,1\n1,3,0,0\n",
        ",1,2,3\n1,0,2,1\n2,3,0,0\n3,1,4,0\n",
        "0,1,2\n0,2,1\n3,0,0\n1,4,0\n",
        "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",0,2,1\n\"2\",3,0,0\n\"3\",1,4,0\n",
        "n2,n1 mlx5_0,n1 mlx5_1\n0,1,4\n1,0,2\n0,3,0\n",
        "# n2,n1 mlx5_0,n1 mlx5_1\n0,1,4\n1,0,2\n0,3,0\n",
        "n2,0,1,4\nn1 mlx5_0,1,0,2\nn1 mlx5_1,0,3,0\n",
        "from\\to;n2;n1 mlx5_0;n1 mlx5_1\nn1 mlx5_0;1;;2\nn1 mlx5_1;;3;\nn2;;1;4\n",
        "\"n2\" \"n1 mlx5_0\" \"n1 mlx5_1\"\nn2 0 1 4\n\"n1 mlx5_0\" 1 0 2\n\"n1 mlx5_1\" 0 3 0\n",
    };
    for (size_t i = 0; i < ARRAY_LENGTH(texts); i++)
        assert_reads(texts[i], "0 2 1/3 0 0/1 4 0/");
}

TEST(senders_and_receivers_may_differ)
{
    assert_reads("from,n1 mlx5_1,n1 mlx5_0\nn2,5,7\n", "0 0 0/0 0 0/7 5 0/");
    assert_reads(",n2\nn1 mlx5_0,3\nn1 mlx5_1,4\n", "0 0 3/0 0 4/0 0 0/");
    assert_reads("n2,n1 mlx5_0\n1,2\n3,4\n", "4 0 3/0 0 0/2 0 1/");
}

TEST(a_wrong_size_is_named)
{
    assert_refuses("1 1\n1 1\n", "the matrix is 2 x 2, and 3 hosts take part, so it must be 3 x 3");
    assert_refuses("1 1 1\n1 1 1\n", "the matrix is 2 x 3");
    assert_refuses("1 1 1 1\n1 1 1 1\n1 1 1 1\n1 1 1 1\n1 1 1 1\n", "the matrix is 5 x 4");
    assert_refuses("1 1 1\n1 1\n1 1 1\n",
                   ":2: this row has 2 counts, and the matrix has 3 columns");
    assert_refuses("n2,1,1\n", "1 x 2; if it is not square, name the hosts");
    assert_refuses("0 1 3\n1 1 1\n1 1 1\n1 1 1\n", "the matrix is 4 x 3");
    assert_refuses("", "expected a matrix");
}

TEST(a_wrong_count_is_named)
{
    assert_refuses("0 1 1\n1 0 -1\n1 1 0\n", ":2: column 3: '-1' is no count of blocks: it is neg");
    assert_refuses("0 1 1\n1 0 0.5\n1 1 0\n", "it has a fraction");
    assert_refuses("0 1 1\n1 0 4k\n1 1 0\n", "it is no number");
    assert_refuses(",n2,n1 mlx5_0\nn2,#REF!,1\n", ":2: column 2: '#REF!' is no count");
    assert_refuses("0,1,1\n,0,1\n1,1,0\n", "write 0 for no blocks");
    assert_refuses("0;1;1\n1;0;1.000\n1;1;0\n", "'1.000' is no count");
    assert_refuses("0 0 0\n0 0 0\n0 0 0\n", "no block to send");
    assert_reads("0 67108863 1\n0 0 0\n0 0 0\n", "0 67108863 1/0 0 0/0 0 0/");
    assert_refuses("0 67108863 2\n0 0 0\n0 0 0\n", "more blocks than the limit");
    assert_refuses("1 4294967296 1\n0 0 0\n0 0 0\n", "more blocks than the limit");
    assert_refuses("1 1e300 1\n0 0 0\n0 0 0\n", "more blocks than the limit");
}

TEST(a_wrong_label_is_named)
{
    assert_refuses(",n2,n7\nn2,1,1\n", ":1: no host is called 'n7'; the nearest names are '");
    assert_refuses(",n2,notes\nn2,1,slow\n", "no host is called 'notes'");
    assert_refuses(",n2,h3\nn2,1,1\n", "'h3' does not take part");
    assert_refuses(",n2\nn1,1\n", ":2: 'n1' has several ranks; name one adapter");
    assert_refuses(",n2,n2 mlx5_0\nn2,1,1\n", "'n2 mlx5_0' has two columns");
    assert_refuses(",n2\nn2,1\nn2,1\n", ":3: 'n2' has two rows");
    assert_refuses(",0,1,2\n3,1,1,1\n", "'3' is no rank from 0 to 2");
}

RUN_TESTS(cmocka_unit_test(a_matrix_is_read_as_programs_and_people_write_it),
          cmocka_unit_test(senders_and_receivers_may_differ),
          cmocka_unit_test(a_wrong_size_is_named), cmocka_unit_test(a_wrong_count_is_named),
          cmocka_unit_test(a_wrong_label_is_named))
