/* Any file, as distributions and as samples. What samples give must be valid distributions. */

#include "sim/placement/overbook/usage.h"
#include "fuzz.h"
#include "io/json_document.h"
#include "sim/placement/overbook/booking.h"

static void book_twice(const struct usage *usage)
{
    struct cluster *cluster = cluster_create(1, 1, 4, 1);
    struct task_details details = {0};
    struct task task = {.job = row_hash(span_of("index")), .details = &details, .request.cpus = 1};
    struct usage_profile profile;
    usage_find(usage, cluster, &task, &profile);
    struct booking booking = booking_empty(&cluster->usual);
    double alone = booking_chance(&booking, &profile);
    booking_add(&booking, &profile);
    double together = booking_chance(&booking, &profile);
    REQUIRE(alone >= 0 && alone <= together + 1e-9 && together <= 1);
    booking_free(&booking);
    cluster_destroy(cluster);
}

static bool try_document(json_t *document)
{
    struct error error;
    struct usage *usage = document ? usage_from_json(document, &error) : NULL;
    bool valid = usage;
    if (valid)
        book_twice(usage);
    usage_destroy(usage);
    json_decref(document);
    return valid;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span text = {(const char *)data, size};
    struct error error;
    int line = 0;
    try_document(json_document_parse(text, &line, &error));

    int fd = -1;
    char *path = fuzz_file(text, &fd);
    struct skip_counts left_out = {0};
    json_t *made =
        samples_read(path, (struct trace_read_options){.format = size % 2 ? "csv" : "jsonl"},
                     (enum samples_grouping)(size % 3), &left_out, &error);
    REQUIRE(!made || try_document(made));
    skip_counts_free(&left_out);
    usage_destroy(usage_file_read(path, &error));
    file_close(&fd);
    free(path);
    return 0;
}
