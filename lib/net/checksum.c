#include "net/checksum.h"

#include <arpa/inet.h>
#include <string.h>

static uint64_t word_at(const char *at)
{
    uint64_t word = 0;
    memcpy(&word, at, sizeof word);
    return word;
}

/* The sum does not depend on the width or the byte order of its words, so this takes the
 * processor's own. Two sums keep one addition from waiting for another's carry. */
uint16_t checksum_of(struct span bytes)
{
    const char *at = bytes.data;
    size_t left = bytes.size;
    unsigned __int128 sum = 0;
    unsigned __int128 other = 0;
    for (; left >= 32; at += 32, left -= 32) {
        sum += word_at(at);
        other += word_at(at + 8);
        sum += word_at(at + 16);
        other += word_at(at + 24);
    }
    for (; left >= 8; at += 8, left -= 8)
        sum += word_at(at);
    for (uint16_t pair = 0; left >= 2; at += 2, left -= 2) {
        memcpy(&pair, at, sizeof pair);
        other += pair;
    }
    if (left)
        other += htons((uint16_t)((uint8_t)*at << 8));
    sum += other;
    return ntohs(checksum_fold(checksum_fold((uint64_t)sum) + (uint64_t)(sum >> 64)));
}
