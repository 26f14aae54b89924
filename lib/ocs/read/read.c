#include "ocs/read/read.h"

#include "net/capture.h"
#include "ocs/read/capture.h"
#include "ocs/read/detect.h"

enum { SIGNATURE_SIZE = 64 };

static bool is_capture(struct input *input, enum read_kind kind)
{
    struct span start = input_peek(input, SIGNATURE_SIZE);
    return kind == READ_ANY ? capture_recognise(start) : kind == READ_CAPTURE && start.size;
}

struct input *read_open(const char *path, const struct read_options *options, struct error *error)
{
    struct input *input = input_open(path, error);
    if (input && !is_capture(input, options->kind))
        input_expect_text(input);
    return input;
}

static bool read_any(struct builder *builder, struct input *input,
                     const struct read_options *options, struct error *error)
{
    bool is_text = !is_capture(input, options->kind);
    builder_init(builder, input, options, error);
    if (options->map && !address_map_read(&builder->map, &builder->ports, error)) {
        input_close(input);
        return false;
    }
    bool done = is_text ? detect_and_read(builder, input) : capture_read_traffic(builder, input);
    builder->source.line = 0;
    return done;
}

struct demand *read_demand(struct input *input, const struct read_options *options,
                           struct error *error)
{
    struct builder builder = {0};
    struct demand *demand =
        read_any(&builder, input, options, error) ? builder_take_demand(&builder) : NULL;
    builder_free(&builder);
    return demand;
}

struct flows *read_flows(struct input *input, const struct read_options *options,
                         struct error *error)
{
    struct builder builder = {.wants_flows = true};
    struct flows *flows =
        read_any(&builder, input, options, error) ? builder_take_flows(&builder) : NULL;
    builder_free(&builder);
    return flows;
}
