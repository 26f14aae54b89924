/* The derived keys of falcon-protocol(7). A change here breaks every deployed program. */

#include "support/test.h"

#include <sodium.h>

#include "falcon/proto/key.h"

/* The expected values were computed with another implementation of BLAKE2b. */
TEST(the_token_and_the_secret_derive_from_the_key_as_documented)
{
    struct key key;
    for (size_t i = 0; i < KEY_SIZE; i++)
        key.bytes[i] = (uint8_t)i;
    assert_int_equal(key_token(&key), 0xe050e93516bbe2ba);
    char hex[2 * CHANNEL_SECRET_SIZE + 1];
    sodium_bin2hex(hex, sizeof hex, key_terms(&key, 0).secret, CHANNEL_SECRET_SIZE);
    assert_string_equal(hex, "e0e4a0b2ae464a6b1c66d8e2d64a6a7f61799bb0970602251ed98abf387e6203");
}

RUN_TESTS(cmocka_unit_test(the_token_and_the_secret_derive_from_the_key_as_documented))
