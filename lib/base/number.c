#include "base/number.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

bool number_parse(const char *text, uint64_t min, uint64_t max, uint64_t *value,
                  struct error *error)
{
    char *end = NULL;
    errno = 0;
    uint64_t number = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)text[0]) || *end || errno || number < min || number > max)
        return error_input(error, "'%s' is not a whole number from %" PRIu64 " to %" PRIu64, text,
                           min, max);
    *value = number;
    return true;
}
