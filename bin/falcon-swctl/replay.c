#include <net/ethernet.h>

#include "base/mem.h"
#include "base/words.h"
#include "cli/command_line.h"
#include "cli/program.h"
#include "commands.h"
#include "falcon/proto/key.h"
#include "io/output.h"
#include "switch/capture/dissect.h"
#include "switch/playback.h"

struct destination {
    struct output *output;
    struct capture_writer *writer;
};

static void write_reply(void *context, int64_t date, const struct packet_udp *reply)
{
    const struct destination *destination = context;
    dissect_record(destination->writer, date, reply, output_buffer(destination->output));
}

static bool play(struct capture_reader *reader, struct playback *playback, struct error *error)
{
    struct capture_packet packet;
    struct packet_udp datagram;
    uint64_t cut = 0;
    for (enum input_status flow; (flow = capture_read(reader, &packet, error)) != INPUT_END;) {
        if (flow == INPUT_ERROR || (dissect_udp(&packet, &datagram) &&
                                    !playback_add(playback, packet.date, &datagram, error)))
            return false;
        struct packet_ip ip;
        cut += packet.type == ETHERTYPE_IP && packet_read_ip(packet.body, &ip) && ip.cut &&
               ip.protocol == IPPROTO_UDP;
    }
    if (cut)
        program_warn(
            "%ju datagrams are left out, as only their start was captured; use 'tcpdump -s 0'",
            (uintmax_t)cut);
    return playback_finish(playback, error);
}

static bool replay(const char *in, const char *out, struct playback_options options,
                   struct error *error)
{
    struct capture_reader *reader = capture_open(in, program_warner, NULL, error);
    struct destination destination = {.output = reader ? output_open(out, error) : NULL};
    bool played = false;
    if (destination.output) {
        output_make_private(destination.output);
        destination.writer = capture_writer_create(output_buffer(destination.output));
        options.take = write_reply;
        options.context = &destination;
        AUTO(playback_free) struct playback playback = {.options = options};
        played = play(reader, &playback, error);
        if (played && !playback.count)
            program_warn("%s has no packets for a Falcon switch", input_name_of(in));
        capture_writer_destroy(destination.writer);
    }
    capture_close(reader);
    return output_finish(destination.output, played, error);
}

/* The settings are parsed together, because one limit may depend on another. */
static bool read_settings(struct span assignments, struct control_plane_settings *settings,
                          struct error *error)
{
    AUTO_FREE char **words = words_vector(assignments);
    if (!control_plane_parse_settings(settings, words, error))
        return error_context(error, "--set");
    if (!settings->locality && (settings->node_limit != control_plane_defaults.node_limit ||
                                settings->rack_limit != control_plane_defaults.rack_limit))
        return error_input(error, "--set replaces all of the capture's settings, so these limits "
                                  "need --set policy=locality");
    return true;
}

bool command_replay(int argc, char **argv, const char *state_dir, struct error *error)
{
    struct playback_options options = {0};
    struct control_plane_settings settings = control_plane_defaults;
    AUTO(buf_free) struct buf assignments = {0};
    const char *program = NULL;
    const struct options_entry entries[] = {
        {"program", 0, "SPEC", "run this compiled P4 program, not the built-in one",
         options_set_text, &program},
        {"engine", 0, "NAME", "what runs the program, as for start", command_set_engine,
         &options.engine},
        {"set", 0, "KEY=VALUE", "use this setting, and none from the capture", options_add_word,
         &assignments},
        {0},
    };
    const char *intro = "Run a capture through a fresh pipeline, and write its replies as one.\n\n"
                        "  falcon-swctl replay --set queue-limit=8 job.pcap replies.pcap\n\n"
                        "Usage: falcon-swctl replay [OPTION]... IN OUT\n";
    char **files = command_line_parse(&(struct command_line){intro, entries, false}, argc, argv);
    if (!files[0] || !files[1] || files[2])
        command_line_fail("replay takes two files, IN and OUT");
    command_spare_terminal(files[1]);
    options.settings = assignments.size ? &settings : NULL;
    if (!read_settings(buf_span(&assignments), &settings, error))
        return false;
    struct key key;
    if (key_load(state_dir, KEY_MUST_EXIST, &key, error))
        options.key_token = key_token(&key);
    AUTO(buf_free) struct buf text = {0};
    if (!command_read_program(program, &text, error))
        return false;
    options.program_name = program ? program : "built-in";
    options.program = buf_span(&text);
    return replay(files[0], files[1], options, error);
}
