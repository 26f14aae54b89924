// The profile for Tofino 2. It adds priorities and tags to that for Tofino 1.

#define PRIORITIES_LOG2   2
#define QUEUE_SIZE_LOG2   14
#define WAITERS_SIZE_LOG2 13

#define HAS_TAGS  1
#define HAS_CALLS 0
#define HAS_NEEDS 0

#include "../falcon.p4"
