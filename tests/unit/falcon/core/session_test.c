/* A session's messages arrive once and in order, over any number of connections. */

#include "support/test.h"

#include "falcon/core/session.h"

struct end {
    struct connection base; /* first, so that one leads to the other */
    struct session session;
    struct end *peer;
    bool is_cut;
    uint64_t next_serial;
};

static void deliver(struct connection *connection, struct span bytes, bool is_lazy)
{
    const struct end *from = (struct end *)connection;
    struct message message;
    struct error error;
    if (from->is_cut)
        return;
    assert_true(message_decode(bytes, &message, &error));
    if (message.type & MESSAGE_SEQUENCED)
        assert_int_equal(message.serial, from->peer->next_serial++);
    assert_true(session_receive(&from->peer->session, &message, bytes.size, &error));
}

static const struct transport transport = {deliver, NULL};

static void connect_ends(struct end ends[2])
{
    for (size_t i = 0; i < 2; i++) {
        ends[i].peer = &ends[1 - i];
        ends[i].session.transport = &transport;
        ends[i].is_cut = false;
        session_attach(&ends[i].session, &ends[i].base);
    }
    session_send(&ends[1].session, &(struct message){.type = MESSAGE_ACK});
    session_resume(&ends[0].session);
}

TEST(output_is_kept_only_until_it_is_acknowledged_and_survives_a_new_connection)
{
    static const char data[10000];
    struct end ends[2] = {0};
    connect_ends(ends);
    for (uint64_t serial = 0; serial < 1000; serial++) {
        ends[0].is_cut |= serial % 100 == 37;
        session_send(&ends[0].session, &(struct message){.type = MESSAGE_OUTPUT,
                                                         .serial = serial,
                                                         .fd = 1,
                                                         .data = {data, sizeof data}});
        if (serial % 100 == 45)
            connect_ends(ends);
        assert_true(ends[0].session.log.size < 60 * sizeof data);
    }
    assert_int_equal(ends[1].next_serial, 1000);
    session_free(&ends[0].session);
}

TEST(an_acknowledgement_of_more_than_was_sent_is_refused)
{
    struct session session = {0};
    struct error error;
    session_send(&session, &(struct message){.type = MESSAGE_CLAIM});
    assert_false(session_receive(&session, &(struct message){.type = MESSAGE_ACK, .received = 2}, 9,
                                 &error));
    assert_true(session_receive(&session, &(struct message){.type = MESSAGE_ACK, .received = 1}, 9,
                                &error));
    assert_int_equal(session_unacknowledged_bytes(&session), 0);
    session_free(&session);
}

RUN_TESTS(
    cmocka_unit_test(output_is_kept_only_until_it_is_acknowledged_and_survives_a_new_connection),
    cmocka_unit_test(an_acknowledgement_of_more_than_was_sent_is_refused))
