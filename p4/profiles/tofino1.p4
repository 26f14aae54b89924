// The profile for Tofino 1: one queue of brief tasks, with the FIFO and locality policies.

#define PRIORITIES_LOG2   0
#define QUEUE_SIZE_LOG2   16
#define WAITERS_SIZE_LOG2 13

#define HAS_TAGS  0
#define HAS_CALLS 0
#define HAS_NEEDS 0

#include "../falcon.p4"
