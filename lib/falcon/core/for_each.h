/* A loop over a list of <sys/queue.h> whose body may move or free the current item, like BSD's
 * LIST_FOREACH_SAFE, which glibc lacks. `KIND` is LIST, TAILQ or STAILQ. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/queue.h>

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FOR_EACH(KIND, item, head, link)                                                           \
    for (typeof(*KIND##_FIRST(head)) *item = KIND##_FIRST(head), *item##_next = NULL;              \
         (item) && (item##_next = KIND##_NEXT(item, link), true); (item) = item##_next)
// NOLINTEND(bugprone-macro-parentheses)
