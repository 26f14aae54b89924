#include "io/inherit.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/words.h"

void inherit_environment(struct buf *words)
{
    for (char **entry = environ; *entry; entry++)
        words_add(words, span_of(*entry));
}

mode_t inherit_umask(void)
{
    mode_t mask = umask(0);
    umask(mask);
    return mask;
}
