#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fatal.h"
#include "base/number.h"
#include "cli/command_line.h"
#include "cli/program.h"
#include "commands.h"
#include "io/file.h"
#include "switch/capture/dissect.h"
#include "switch/capture/mirror.h"

enum { READ_SIZE = 256 * 1024, TIMEOUT_S = 5 };

struct recording {
    const char *path;
    uint64_t wanted;
    int fd;
    struct capture_writer *writer;
    struct buf records;
    struct buf packets;
    uint64_t count;
    uint64_t dropped;
    bool ended;
};

static int from_switch = -1;
static volatile sig_atomic_t caught;

/* The switch now sends its backlog, and then the end. If that or the output is stuck, the alarm or
 * a second signal ends the program. */
static void on_signal(int signal_number)
{
    if (caught)
        fatal_die_by(caught); // NOLINT(bugprone-signal-handler): it is safe
    caught = signal_number;
    shutdown(from_switch, SHUT_WR);
    signal(SIGALRM, on_signal);
    alarm(TIMEOUT_S);
}

static bool attach(const char *state_dir, struct error *error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return error_errno(error, "cannot make a socket");
    from_switch = ends[0];
    signal(SIGINT, on_signal);
    signal(SIGTERM, on_signal);
    bool attached =
        command_send(state_dir, "capture", (char *[]){MIRROR_VERSION, NULL}, ends[1], error);
    close(ends[1]);
    return attached;
}

static bool is_stdout(const char *path)
{
    return strcmp(path, "-") == 0;
}

static bool file_error_at(const struct recording *recording, struct error *error)
{
    if (errno == EPIPE)
        fatal_die_by(SIGPIPE);
    return error_errno(error, "cannot write %s",
                       is_stdout(recording->path) ? "to stdout" : recording->path);
}

/* The file is written in place, not renamed at the end, so that it can be read as it grows. */
static bool open_file(struct recording *recording, struct error *error)
{
    if (is_stdout(recording->path)) {
        recording->fd = dup(STDOUT_FILENO);
        return recording->fd >= 0 || file_error_at(recording, error);
    }
    int fd = open(recording->path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    struct stat status;
    recording->fd = fd;
    return (fd >= 0 && fstat(fd, &status) == 0 &&
            (!S_ISREG(status.st_mode) || (fchmod(fd, 0600) == 0 && ftruncate(fd, 0) == 0))) ||
           file_error_at(recording, error);
}

static void convert(struct recording *recording)
{
    struct span rest = buf_span(&recording->records);
    for (struct mirror_record record; !recording->ended && rest.size >= sizeof record;) {
        memcpy(&record, rest.data, sizeof record);
        if (rest.size < sizeof record + record.size)
            break;
        const struct packet_udp datagram = {{record.from_ip, record.from_port},
                                            {record.to_ip, record.to_port},
                                            {rest.data + sizeof record, record.size}};
        rest = span_skip(rest, sizeof record + record.size);
        if (!record.is_end)
            dissect_record(recording->writer, record.date, &datagram, &recording->packets);
        recording->count += !record.is_end;
        recording->dropped = record.dropped;
        recording->ended = record.is_end || recording->count == recording->wanted;
    }
    buf_drop(&recording->records, recording->records.size - rest.size);
}

static bool record_all(struct recording *recording, struct error *error)
{
    for (;;) {
        if (!file_write_all(recording->fd, buf_span(&recording->packets)))
            return file_error_at(recording, error);
        recording->packets.size = 0;
        if (recording->ended)
            return true;
        ssize_t got = read(from_switch, buf_reserve(&recording->records, READ_SIZE), READ_SIZE);
        if (got <= 0)
            return error_system(error,
                                "the switch has gone; the capture may lack its last packets");
        recording->records.size += (size_t)got;
        convert(recording);
    }
}

static bool set_wanted(void *target, const char *value, struct error *error)
{
    return number_parse(value, 1, UINT64_MAX, target, error);
}

bool command_capture(int argc, char **argv, const char *state_dir, struct error *error)
{
    struct recording recording = {.fd = -1};
    const struct options_entry entries[] = {
        {"write", 'w', "FILE", "write to this file, or to stdout for -", options_set_text,
         &recording.path},
        {"count", 'c', "N", "stop after N packets", set_wanted, &recording.wanted},
        {0},
    };
    const char *intro =
        "Write the packets that enter and leave the pipeline, until interrupted.\n\n"
        "  falcon-swctl capture -w - | tcpdump -nr -\n\n"
        "Usage: falcon-swctl capture -w FILE [OPTION]...\n";
    if (*command_line_parse(&(struct command_line){intro, entries, false}, argc, argv) ||
        !recording.path)
        command_line_fail("capture takes its file as -w FILE");
    command_spare_terminal(recording.path);
    recording.writer = capture_writer_create(&recording.packets);
    bool done =
        attach(state_dir, error) && open_file(&recording, error) && record_all(&recording, error);
    if (recording.dropped)
        program_warn("%" PRIu64 " packets were dropped, and %" PRIu64
                     " written: the output was too slow",
                     recording.dropped, recording.count);
    capture_writer_destroy(recording.writer);
    buf_free(&recording.records);
    buf_free(&recording.packets);
    file_close(&recording.fd);
    if (done && caught)
        fatal_die_by(caught);
    return done;
}
