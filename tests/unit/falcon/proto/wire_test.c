/* The datagrams of falcon-protocol(7). A change here breaks every deployed program. */

#include "support/test.h"

#include "falcon/proto/wire.h"

TEST(an_announcement_keeps_its_bytes)
{
    char room[WIRE_SIZE_MAX];
    struct wire_announcement heard;
    struct span bytes = wire_encode_announcement(
        &(struct wire_announcement){
            .slots = 3, .busy = 2, .draining = true, .node = span_of("n1"), .tags = 5, .id = 6},
        9, room);
    assert_span_equal(bytes, BYTES("Fa\2\6\0\1\0\3"
                                   "\0\0\0\0\0\0\0\11"
                                   "\0\0\0\2\0\0\0\0"
                                   "\0\0\0\6\0\0\0\0"
                                   "\0\0\0\0\0\0\0\5"
                                   "\2n1"));
    assert_true(wire_decode_announcement(bytes, 9, &heard) && heard.slots == 3 && heard.busy == 2 &&
                heard.draining && heard.tags == 5 && heard.id == 6);
    assert_false(wire_decode_announcement(bytes, 8, &heard));
    assert_false(wire_decode_announcement((struct span){bytes.data, bytes.size - 1}, 9, &heard));
}

TEST(a_datagram_has_its_documented_layout)
{
    const struct wire_packet packet = {
        .op = WIRE_ACK,
        .status = WIRE_NO_SLOT,
        .count = 1,
        .ticket = 0x11121314,
        .epoch = 0x21222324,
        .add_ptr = 0x31323334,
        .retrieve_ptr = 0x41424344,
        .sequence = 0x45464748,
        .tasks = {{0x5152535455565758, 0x6162636465666768, {0x71727374, 0x7576}, 0x7778, {0}, 0}}};
    const struct span bytes =
        BYTES("Fa\x02\x81\x00\x02\x00\x01TOKEN..!\x11\x12\x13\x14!\"#$1234ABCDEFGH\0\0\0\0"
              "QRSTUVWXabcdefghqrstuvwx\0\0\0\0\0\0\0\0");
    const uint64_t token = 0x544f4b454e2e2e21;
    char room[WIRE_SIZE_MAX];
    assert_span_equal(wire_encode(&packet, token, room), bytes);

    struct wire_packet back;
    assert_true(wire_decode(bytes, token, &back));
    assert_span_equal(wire_encode(&back, token, room), bytes);
    assert_false(wire_decode(bytes, token + 1, &back));
    wire_set_version(room, 1);
    assert_int_equal(wire_version((struct span){room, bytes.size}, token), 1);
    assert_false(wire_decode((struct span){room, bytes.size}, token, &back));
    for (size_t size = 0; size < bytes.size; size++)
        assert_false(wire_decode((struct span){bytes.data, size}, token, &back));
}

TEST(a_request_says_how_much_of_it_is_ahead)
{
    const struct span bytes = BYTES("Fa\2\2\0\0\1\7"
                                    "\0\0\0\0\0\0\0\11"
                                    "\0\0\0\3\0\0\1\5"
                                    "\0\0\0\4\0\0\0\6"
                                    "\0\0\0\0\0\0\0\1");
    char room[WIRE_SIZE_MAX];
    struct wire_packet packet = {
        .op = WIRE_REQUEST, .count = 0x107, .ticket = 3, .ahead = 0x105, .place = {4, 6, 1}};
    assert_span_equal(wire_encode(&packet, 9, room), bytes);
    packet.ahead = 0;
    assert_true(wire_decode(bytes, 9, &packet));
    assert_int_equal(packet.ahead, 0x105);
}

RUN_TESTS(cmocka_unit_test(a_request_says_how_much_of_it_is_ahead),
          cmocka_unit_test(an_announcement_keeps_its_bytes),
          cmocka_unit_test(a_datagram_has_its_documented_layout))
