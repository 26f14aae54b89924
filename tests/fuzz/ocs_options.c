/* Any text, as the value of each option of ocs-sched that has a syntax of its own. What is accepted
 * must be in range. */
#include "fuzz.h"

/* The setters belong to the program, so the library does not have them. */
#include "../../bin/ocs-sched/values.c" // NOLINT(bugprone-suspicious-include)

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = mem_strndup((const char *)data, size);
    struct error error;
    double number = 0;
    struct read_prefix prefix;
    struct timeline_range range;
    REQUIRE(!values_set_unit(&number, text, &error) || (number > 0 && number <= 1e18));
    REQUIRE(!values_set_power(&number, text, &error) || (number >= 0 && number <= 1e18));
    REQUIRE(!values_set_ratio(&number, text, &error) || (number >= 1 && number <= 1e6));
    REQUIRE(!values_set_prefix(&prefix, text, &error) || (prefix.ipv4 <= 32 && prefix.ipv6 <= 128));
    REQUIRE(!values_set_range(&range, text, &error) || range.first < range.end);
    uint32_t switches = 0;
    REQUIRE(!values_set_switches(&switches, text, &error) ||
            (switches >= 1 && switches <= OPTICS_SWITCHES_MAX));
    free(text);
    return 0;
}
