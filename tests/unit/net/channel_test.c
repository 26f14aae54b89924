#include "support/test.h"

#include <sodium.h>

#include "base/bytes.h"
#include "net/channel.h"

struct end {
    struct channel *channel;
    struct buf out;
    struct buf in;
    struct buf heard;
    bool broken;
    struct error error;
};

static const struct channel_terms terms = {.secret = {1, 2, 3}, .subject = 42};

static void open_end(struct end *end, enum channel_role role, const struct channel_terms *own)
{
    *end = (struct end){0};
    end->channel = channel_create(role, own, &end->out);
}

static void close_end(struct end *end)
{
    channel_destroy(end->channel);
    buf_free(&end->out);
    buf_free(&end->in);
    buf_free(&end->heard);
}

/* One byte at a time, as TCP may deliver them. */
static void feed(struct end *end, struct span bytes)
{
    for (size_t i = 0; i < bytes.size && !end->broken; i++) {
        buf_add_byte(&end->in, bytes.data[i]);
        size_t offset = 0;
        struct span message;
        enum channel_event event =
            channel_receive(end->channel, &end->in, &offset, &message, &end->error);
        if (event == CHANNEL_MESSAGE)
            buf_add(&end->heard, message);
        end->broken = event == CHANNEL_BROKEN;
        buf_drop(&end->in, offset);
    }
}

static void carry(struct end *from, struct end *to, struct buf *recording)
{
    if (recording)
        buf_add(recording, buf_span(&from->out));
    feed(to, buf_span(&from->out));
    from->out.size = 0;
}

static void shake_hands(struct end *caller, struct end *listener,
                        const struct channel_terms *callers, struct buf *recording)
{
    open_end(caller, CHANNEL_CALLER, callers);
    open_end(listener, CHANNEL_LISTENER, &terms);
    carry(caller, listener, recording);
    carry(listener, caller, NULL);
    carry(caller, listener, recording);
}

static struct end caller;
static struct end listener;

static void close_both(void)
{
    close_end(&caller);
    close_end(&listener);
}

TEST(messages_pass_both_ways_unreadably)
{
    shake_hands(&caller, &listener, &terms, NULL);
    channel_send(caller.channel, span_of("password"));
    channel_send(caller.channel, span_of("s"));
    channel_send(listener.channel, span_of("reply"));
    assert_null(memmem(caller.out.data, caller.out.size, "password", 8));
    carry(&caller, &listener, NULL);
    carry(&listener, &caller, NULL);
    assert_span_equal(buf_span(&listener.heard), span_of("passwords"));
    assert_span_equal(buf_span(&caller.heard), span_of("reply"));
    close_both();
}

/* Returns the sizes of the messages that the listener gets, each followed by a space. */
static const char *sizes_heard(void)
{
    buf_add(&listener.in, buf_span(&caller.out));
    struct span message;
    enum channel_event event = CHANNEL_INCOMPLETE;
    for (size_t offset = 0; (event = channel_receive(listener.channel, &listener.in, &offset,
                                                     &message, &listener.error)) == CHANNEL_MESSAGE;
         offset = 0) {
        buf_printf(&listener.heard, "%zu ", message.size);
        buf_drop(&listener.in, offset);
    }
    listener.broken = event == CHANNEL_BROKEN;
    return buf_text(&listener.heard);
}

TEST(queued_messages_share_a_frame_unreadably)
{
    shake_hands(&caller, &listener, &terms, NULL);
    channel_queue(caller.channel, span_of("password"));
    channel_queue(caller.channel, span_of(""));
    channel_queue(caller.channel, span_of("abc"));
    assert_true(channel_has_queued(caller.channel));
    assert_int_equal(caller.out.size, 0);
    channel_flush(caller.channel);
    channel_flush(caller.channel);
    assert_false(channel_has_queued(caller.channel));
    assert_int_equal(caller.out.size, 4 + (3 * 4 + 11) + 16);
    assert_null(memmem(caller.out.data, caller.out.size, "password", 8));
    assert_string_equal(sizes_heard(), "8 0 3 ");
    assert_int_equal(listener.in.size, 0);
    close_both();
}

TEST(queued_and_long_messages_keep_their_order)
{
    static const char zeros[5000];
    static const size_t sizes[] = {1, 5000, 4092, 2, 4093, 3000, 3001, 3};
    shake_hands(&caller, &listener, &terms, NULL);
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        channel_queue(caller.channel, (struct span){zeros, sizes[i]});
    channel_send(caller.channel, span_of("last"));
    assert_string_equal(sizes_heard(), "1 5000 4092 2 4093 3000 3001 3 4 ");
    assert_false(listener.broken);
    close_both();
}

TEST(a_frame_cannot_be_turned_into_a_bundle)
{
    shake_hands(&caller, &listener, &terms, NULL);
    channel_send(caller.channel, (struct span){"\0\0\0\1x", 5});
    caller.out.data[0] = (char)0x80;
    assert_string_equal(sizes_heard(), "");
    assert_true(listener.broken);
    assert_contains(listener.error.text, "altered");
    close_both();
}

/* Encrypts a frame as the manual says, so that a test can send what no channel would. */
static void add_frame(const uint8_t *key, uint8_t number, uint32_t flags, struct span body)
{
    uint8_t nonce[crypto_aead_chacha20poly1305_IETF_NPUBBYTES] = {number};
    size_t size = 4 + body.size + crypto_aead_chacha20poly1305_IETF_ABYTES;
    uint8_t *frame = (uint8_t *)buf_reserve(&caller.out, size);
    bytes_put(frame, 4, body.size | flags);
    crypto_aead_chacha20poly1305_ietf_encrypt(frame + 4, NULL, (const uint8_t *)body.data,
                                              body.size, frame, 4, NULL, nonce, key);
    caller.out.size += size;
}

/* Acts as a caller that holds the secret, and sends one bundle. Returns what sizes_heard() does. */
static const char *sizes_in_bundle(struct span bundle)
{
    enum { HELLO_SIZE = 48, PUBLIC_KEY_AT = 16 };
    uint8_t private_key[crypto_scalarmult_SCALARBYTES];
    uint8_t material[2 * HELLO_SIZE + crypto_scalarmult_BYTES];
    uint8_t keys[2][crypto_aead_chacha20poly1305_IETF_KEYBYTES];
    open_end(&caller, CHANNEL_CALLER, &terms);
    open_end(&listener, CHANNEL_LISTENER, &terms);
    crypto_kx_keypair((uint8_t *)caller.out.data + PUBLIC_KEY_AT, private_key);
    memcpy(material, caller.out.data, HELLO_SIZE);
    carry(&caller, &listener, NULL);
    uint8_t *answer = material + HELLO_SIZE;
    memcpy(answer, listener.out.data, HELLO_SIZE);
    assert_int_equal(crypto_scalarmult(answer + HELLO_SIZE, private_key, answer + PUBLIC_KEY_AT),
                     0);
    crypto_generichash((uint8_t *)keys, sizeof keys, material, sizeof material, terms.secret,
                       sizeof terms.secret);
    add_frame(keys[CHANNEL_CALLER], 0, 0, span_of(""));
    carry(&caller, &listener, NULL);
    assert_true(channel_is_ready(listener.channel));
    add_frame(keys[CHANNEL_CALLER], 1, 1U << 31, bundle);
    return sizes_heard();
}

TEST(a_malformed_bundle_is_refused_even_from_a_holder_of_the_secret)
{
    assert_string_equal(sizes_in_bundle((struct span){"\0\0\0\1x\0\0\0\2yz", 11}), "1 2 ");
    assert_false(listener.broken);
    close_both();
    static const struct {
        struct span bundle;
        const char *heard;
    } cases[] = {
        {{"", 0}, ""},
        {{"\0\0\0", 3}, ""},
        {{"\0\0\0\2x", 5}, ""},
        {{"\377\377\377\377x", 5}, ""},
        {{"\0\0\0\1x\0", 6}, "1 "},
        {{"\0\0\0\1x\0\0\0\1", 9}, "1 "},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_string_equal(sizes_in_bundle(cases[i].bundle), cases[i].heard);
        assert_true(listener.broken);
        assert_contains(listener.error.text, "malformed bundle");
        close_both();
    }
}

TEST(another_key_is_refused_by_both_ends)
{
    shake_hands(&caller, &listener, &(struct channel_terms){.secret = {9}, .subject = 42}, NULL);
    assert_true(caller.broken && listener.broken);
    assert_false(channel_is_ready(caller.channel) || channel_is_ready(listener.channel));
    assert_contains(caller.error.text, "another key");
    close_both();
}

TEST(a_caller_for_another_job_is_told_nothing)
{
    open_end(&caller, CHANNEL_CALLER, &(struct channel_terms){.secret = {1, 2, 3}, .subject = 43});
    open_end(&listener, CHANNEL_LISTENER, &terms);
    carry(&caller, &listener, NULL);
    assert_true(listener.broken);
    assert_int_equal(listener.out.size, 0);
    close_both();
}

TEST(a_caller_of_another_version_is_told_only_ours)
{
    open_end(&caller, CHANNEL_CALLER, &terms);
    open_end(&listener, CHANNEL_LISTENER, &terms);
    caller.out.data[7] = 1;
    carry(&caller, &listener, NULL);
    assert_contains(listener.error.text, "version 1");
    assert_int_equal(listener.out.size, 48);
    assert_memory_equal(listener.out.data, "FALCON\0\2\0\0\0\0\0\0\0\0", 16);
    close_both();
}

TEST(a_recorded_call_is_refused)
{
    struct buf recording = {0};
    shake_hands(&caller, &listener, &terms, &recording);
    close_end(&listener);
    open_end(&listener, CHANNEL_LISTENER, &terms);
    feed(&listener, buf_span(&recording));
    assert_true(listener.broken);
    buf_free(&recording);
    close_both();
}

TEST(a_callers_own_bytes_do_not_convince_it)
{
    struct buf echo = {0};
    open_end(&caller, CHANNEL_CALLER, &terms);
    for (int round = 0; round < 2; round++) {
        echo.size = 0;
        buf_add(&echo, buf_span(&caller.out));
        caller.out.size = 0;
        feed(&caller, buf_span(&echo));
    }
    assert_true(caller.broken);
    buf_free(&echo);
    close_end(&caller);
}

TEST(an_altered_or_repeated_message_is_not_heard)
{
    for (size_t at = 0; at < 4 + 2 + 16; at++) {
        shake_hands(&caller, &listener, &terms, NULL);
        channel_send(caller.channel, span_of("rm"));
        caller.out.data[at] ^= 1;
        carry(&caller, &listener, NULL);
        assert_int_equal(listener.heard.size, 0);
        close_both();
    }
    shake_hands(&caller, &listener, &terms, NULL);
    channel_send(caller.channel, span_of("rm"));
    feed(&listener, buf_span(&caller.out));
    feed(&listener, buf_span(&caller.out));
    assert_span_equal(buf_span(&listener.heard), span_of("rm"));
    assert_true(listener.broken);
    close_both();
}

TEST(a_stranger_cannot_announce_a_large_frame)
{
    open_end(&caller, CHANNEL_CALLER, &terms);
    open_end(&listener, CHANNEL_LISTENER, &terms);
    carry(&caller, &listener, NULL);
    feed(&listener, BYTES("\0\1\0\0"));
    assert_true(listener.broken);
    close_both();
}

RUN_TESTS(cmocka_unit_test(messages_pass_both_ways_unreadably),
          cmocka_unit_test(queued_messages_share_a_frame_unreadably),
          cmocka_unit_test(queued_and_long_messages_keep_their_order),
          cmocka_unit_test(a_frame_cannot_be_turned_into_a_bundle),
          cmocka_unit_test(a_malformed_bundle_is_refused_even_from_a_holder_of_the_secret),
          cmocka_unit_test(another_key_is_refused_by_both_ends),
          cmocka_unit_test(a_caller_for_another_job_is_told_nothing),
          cmocka_unit_test(a_caller_of_another_version_is_told_only_ours),
          cmocka_unit_test(a_recorded_call_is_refused),
          cmocka_unit_test(a_callers_own_bytes_do_not_convince_it),
          cmocka_unit_test(an_altered_or_repeated_message_is_not_heard),
          cmocka_unit_test(a_stranger_cannot_announce_a_large_frame))
