/* Any bytes as each small file of the state directory, among others that are sound. */
#include "home.h"

#include <fcntl.h>
#include <netdb.h>
#include <string.h>
#include <unistd.h>

#include "base/words.h"
#include "falcon/client/state_dir.h"
#include "falcon/proto/key.h"
#include "falcon/submit/detached/store_files.h"
#include "falcon/submit/output/records.h"

static struct stored_job job;

/* These stand in for the C library's, so that no name from the input is looked up. */
int getaddrinfo(const char *name, const char *service, const struct addrinfo *req,
                struct addrinfo **pai)
{
    static struct sockaddr_in address = {.sin_family = AF_INET};
    static struct addrinfo found = {.ai_addr = (struct sockaddr *)&address};
    *pai = &found;
    return 0;
}

void freeaddrinfo(struct addrinfo *ai)
{
}

static void put(const char *directory, const char *name, struct span content)
{
    char *path = mem_printf("%s/%s", directory, name);
    unlink(path); /* some file systems wait for the disk when a file is emptied */
    int fd = open(path, O_WRONLY | O_CREAT, 0600);
    REQUIRE(file_write_all(fd, content));
    file_close(&fd);
    free(path);
}

static void try_key(struct span content)
{
    struct error error;
    struct key key;
    put(home, "key", content);
    if (key_load(home, KEY_MUST_EXIST, &key, &error))
        REQUIRE(content.size >= 2 * KEY_SIZE || span_starts_with(content, "\x1f\x8b"));
    else
        REQUIRE(error.status == STATUS_BAD_INPUT);
}

static void try_config(struct span content)
{
    struct error error;
    struct state_dir_switch found = {0};
    put(home, "config.json", content);
    if (state_dir_find_switch(home, NULL, &found, &error))
        REQUIRE(!found.origin ||
                (found.address.port && found.standby_count < FAILOVER_SWITCHES_MAX));
    else
        REQUIRE(error.status == STATUS_BAD_INPUT);
}

/* What is read can be printed on a terminal, and exited with. */
static void read_job(void)
{
    struct error error;
    struct store_report report;
    struct store_submission submission;
    if (store_read_report(&job, &report, &error))
        REQUIRE(report.status <= STATUS_SURROUNDINGS && report.failed <= report.finished &&
                report.finished <= INT64_MAX && !strpbrk(report.command, "\t\n\033") &&
                !strpbrk(report.host, "\t\n\033"));
    if (store_load_submission(&job, &submission, &error))
        REQUIRE(submission.umask <= 0777 && submission.arguments.size &&
                submission.directory.size && words_valid(buf_span(&submission.environment)));
    store_free_report(&report);
    store_free_submission(&submission);
}

static void try_job(struct span content)
{
    static const char description[] =
        "{\"command\":\"c\",\"host\":\"h\",\"submitted_s\":1,\"umask\":18,\"print\":true,"
        "\"json\":false,\"keep_order\":false,\"tag\":false}";
    put(job.directory, "job.json", span_of(description));
    put(job.directory, "end.json", content);
    put(job.directory, "arguments", content);
    read_job();
    put(job.directory, "job.json", content);
    put(job.directory, "arguments", (struct span){"a", 2});
    struct error error;
    REQUIRE(store_reopen(&job, &error));
    read_job();
}

static void try_log_start(struct span content)
{
    struct error error;
    struct history journaled = {0};
    struct history logged = {0};
    struct file_path path = store_path(&job, "log-start.json");
    struct file_path log = store_path(&job, "log");
    const struct records_options options = {.log_start_path = path.text, .log_path = log.text};
    struct records records = {.options = &options};
    put(job.directory, "log-start.json", content);
    REQUIRE(records_open(&records, &journaled, &logged, &error) ||
            error.status == STATUS_BAD_INPUT);
    REQUIRE(records_close(&records, &error));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error;
    if (!job.directory) {
        make_home();
        REQUIRE(clearenv() == 0 && store_create(home, &job, &error));
        put(job.directory, "environment", span_of(""));
        put(job.directory, "directory", (struct span){"/", 2});
    }
    struct span content = {(const char *)data, size};
    try_key(content);
    try_config(content);
    try_job(content);
    try_log_start(content);
    return 0;
}
