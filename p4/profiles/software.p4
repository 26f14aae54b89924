// The profile that is built into falcon-swctl. It has every feature.

#define PRIORITIES_LOG2   2
#define QUEUE_SIZE_LOG2   17
#define WAITERS_SIZE_LOG2 16

#define HAS_TAGS  1
#define HAS_CALLS 1
#define HAS_NEEDS 1

#include "../falcon.p4"
