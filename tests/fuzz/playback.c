/* Any file, as a capture to replay, and as the words of a request to change the settings. */
#include "fuzz.h"

#include "base/words.h"
#include "switch/capture/dissect.h"
#include "switch/playback.h"

static void ignore(void *context, const char *text)
{
}

static void take(void *context, int64_t date, const struct packet_udp *reply)
{
    REQUIRE(date >= 0 && reply->payload.size <= UDP_PAYLOAD_MAX);
}

/* However its notes set the registers, the program stays within its memory. */
static void as_capture(struct span bytes)
{
    int fd = -1;
    char *path = fuzz_file(bytes, &fd);
    struct error error;
    struct capture_reader *reader = capture_open(path, ignore, NULL, &error);
    struct playback playback = {.options = {.engine = &engine_native,
                                            .program_name = "f",
                                            .program = spec_builtin(),
                                            .take = take}};
    struct capture_packet packet;
    struct packet_udp datagram;
    uint64_t count = 0;
    bool going = reader != NULL;
    for (; going && capture_read(reader, &packet, &error) == INPUT_ITEM; count++)
        going = !dissect_udp(&packet, &datagram) ||
                playback_add(&playback, packet.date, &datagram, &error);
    if (going && playback_finish(&playback, &error))
        REQUIRE(playback.count <= count);
    playback_free(&playback);
    capture_close(reader);
    file_close(&fd);
    free(path);
}

/* The settings change to good ones, or not at all. */
static void as_request(struct span bytes)
{
    if (!words_valid(bytes))
        return;
    char **words = words_vector(bytes);
    struct control_plane_settings settings = control_plane_defaults;
    struct error error;
    if (control_plane_parse_settings(&settings, words, &error))
        REQUIRE(settings.queue_limit >= 1 &&
                settings.queue_limit <= control_plane_defaults.queue_limit &&
                settings.node_limit <= settings.rack_limit);
    else
        REQUIRE(settings.queue_limit == control_plane_defaults.queue_limit && !settings.locality &&
                settings.node_limit == control_plane_defaults.node_limit &&
                settings.rack_limit == control_plane_defaults.rack_limit);
    free(words);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span bytes = {(const char *)data, size};
    as_capture(bytes);
    as_request(bytes);
    return 0;
}
