#include "falcon/client/census.h"

#include "base/clock.h"
#include "falcon/client/link.h"
#include "falcon/core/membership.h"

#define REPEAT_PERIOD (100 * MILLISECOND)
#define LACKS_TIMEOUT SECOND

struct answer {
    enum wire_op op; /* that is awaited */
    int64_t timeout; /* 0 for the link's */
    bool has_come;
    struct wire_packet packet;
    struct address from;
};

static void on_packet(void *context, const struct wire_packet *packet)
{
    struct answer *answer = context;
    if (packet->op != answer->op)
        return;
    answer->has_come = true;
    answer->packet = *packet;
}

static bool repeat(struct loop *loop, struct link *link, const struct wire_packet *question,
                   struct answer *answer, struct error *error)
{
    int64_t start = clock_now();
    for (int64_t now = start, next = start; !answer->has_come; now = clock_now()) {
        if (now - start > (answer->timeout ? answer->timeout : link_timeout(link)))
            return link_timeout_error(link, error);
        if (now >= next) {
            link_send(link, question);
            link_flush(link);
            next = now + REPEAT_PERIOD;
        }
        if (!loop_step(loop, next, error))
            return false;
    }
    answer->from = link_address(link);
    return true;
}

static bool ask(struct state_dir_switch target, const struct key *key,
                const struct wire_packet *question, struct answer *answer, struct error *error)
{
    target.dpdk_port = NULL; /* a process can open its device only once */
    struct loop *loop = loop_create(error);
    if (!loop)
        return false;
    struct link *link = link_open(loop, target, key_token(key), on_packet, answer, error);
    bool answered = link && repeat(loop, link, question, answer, error);
    link_close(link);
    loop_destroy(loop);
    return answered;
}

bool census_count_slots(struct state_dir_switch target, const struct key *key, uint64_t tags,
                        const struct amounts *needs, uint32_t *slots, struct error *error)
{
    struct answer answer = {.op = WIRE_COUNTED};
    struct wire_packet question;
    membership_ask(&question, tags, needs);
    bool counted = ask(target, key, &question, &answer, error);
    *slots = answer.packet.slots;
    return counted;
}

/* The link keeps the answers to probes with ticket 0 for itself. */
bool census_ask_lacks(struct state_dir_switch target, const struct key *key, unsigned *lacks,
                      struct address *address)
{
    struct answer answer = {.op = WIRE_ACK, .timeout = LACKS_TIMEOUT};
    struct error ignored;
    bool answered =
        ask(target, key, &(struct wire_packet){.op = WIRE_SUBMIT, .ticket = 1}, &answer, &ignored);
    *lacks = answer.packet.status & WIRE_LACKS_ALL;
    *address = answer.from;
    return answered;
}
