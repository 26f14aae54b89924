#include "support/input.h"

#include <sys/socket.h>
#include <unistd.h>

#include "support/test.h"

struct input *input_in_pieces(struct span bytes, size_t step)
{
    int ends[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends), 0);
    for (; bytes.size; bytes = span_skip(bytes, step))
        assert_true(write(ends[1], bytes.data, step < bytes.size ? step : bytes.size) > 0);
    close(ends[1]);
    return input_from_fd(ends[0], "test");
}

void source_start_on(struct source *source, const char *text, struct error *error)
{
    source_start(source, input_in_pieces(span_of(text), 1000), error);
}
