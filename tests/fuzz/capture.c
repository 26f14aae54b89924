/* Any file, as a capture to decode. */
#include "fuzz.h"

#include "switch/capture/dissect.h"

static void ignore(void *context, const char *text)
{
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int fd = -1;
    char *path = fuzz_file((struct span){(const char *)data, size}, &fd);
    struct error error;
    struct capture_reader *reader = capture_open(path, ignore, NULL, &error);
    struct capture_packet packet;
    for (uint64_t n = 1; reader && capture_read(reader, &packet, &error) == INPUT_ITEM; n++) {
        json_t *line = dissect_describe(&packet, n);
        REQUIRE(json_is_string(json_object_get(line, "protocol")));
        json_decref(line);
    }
    capture_close(reader);
    file_close(&fd);
    free(path);
    return 0;
}
