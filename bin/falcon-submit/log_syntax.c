#include "log_syntax.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/mem.h"
#include "falcon/submit/input/replacement.h"
#include "falcon/submit/output/history.h"
#include "io/file.h"

enum { READ_SIZE = 1 << 20 };

/* Returns the first text in the command that version 0.1.0 left alone, and this one does not. */
static struct span find_newer_string(char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        for (const char *at = words[i]; *at; at++) {
            struct replacement found;
            struct error ignored;
            if (replacement_parse(words[i], at, NULL, &found)) {
                if (replacement_is_newer(&found))
                    return found.text;
            } else if (!replacement_check_text(words + i, count - i, at, NULL, &ignored)) {
                return (struct span){at, strcspn(at, "=}") + 1};
            }
        }
    }
    return span_of("");
}

static bool holds(struct span line, struct span text)
{
    return text.size && memmem(line.data, line.size, text.data, text.size);
}

bool log_syntax_is_first(const char *path, char *const *words, size_t count)
{
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    AUTO_FREE char *start = mem_check(malloc(READ_SIZE));
    ssize_t got = fd < 0 ? -1 : pread(fd, start, READ_SIZE, 0);
    file_close(&fd);
    struct span rest = {start, got > 0 ? (size_t)got : 0}, heading, line;
    return span_split(&rest, '\n', &heading) && span_split(&rest, '\n', &line) &&
           holds(line, find_newer_string(words, count)) &&
           !holds(line, span_of(HISTORY_SLOT_COMMENT));
}
