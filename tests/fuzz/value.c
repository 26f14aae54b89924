/* Any text, as an option's value: a number, a range, a distribution, or a file of durations. */
#include "fuzz.h"

#include "base/decimal.h"
#include "base/number.h"
#include "base/range.h"
#include "trace/gen/distribution.h"

static void check_numbers(const char *text)
{
    struct error error;
    double real = 0;
    int64_t ns = 0;
    uint64_t bytes = 0;
    REQUIRE(!number_parse_real(text, &real, &error) || (real >= 0 && real <= 1e18));
    REQUIRE(!number_parse_duration(text, &ns, &error) || ns >= 0);
    REQUIRE(!number_parse_size(text, &bytes, &error) || bytes <= (uint64_t)1e18);
    REQUIRE(!decimal_parse_real(span_of(text), &real) || real == strtod(text, NULL));

    struct buf written = {0};
    int64_t again = 0;
    if (decimal_parse(span_of(text), 9, &ns)) {
        decimal_write(&written, ns, 9);
        REQUIRE(decimal_parse(buf_span(&written), 9, &again) && again == ns);
    }
    buf_free(&written);
}

static void check_distribution(const char *text)
{
    struct error error;
    struct random random = {1};
    struct distribution *distribution = distribution_parse(text, &error);
    for (int i = 0; distribution && i < 8; i++)
        REQUIRE(distribution_draw(distribution, &random) >=
                !distribution_can_be_zero(distribution));
    distribution_destroy(distribution);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error;
    char *text = mem_strndup((const char *)data, size);
    check_numbers(text);
    struct buf words = {0};
    range_expand(span_of(text), &words, &error);
    buf_free(&words);
    if (!distribution_path(text))
        check_distribution(text);
    free(text);

    int fd = -1;
    char *path = fuzz_file((struct span){(const char *)data, size}, &fd);
    char *option = mem_printf("file:%s", path);
    check_distribution(option);
    free(option);
    free(path);
    file_close(&fd);
    return 0;
}
