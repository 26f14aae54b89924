#include "falcon/client/census.h"

#include "base/clock.h"
#include "falcon/client/link.h"
#include "falcon/core/membership.h"

#define REPEAT_PERIOD (100 * MILLISECOND)

struct answer {
    bool has_come;
    uint32_t slots;
};

static void on_packet(void *context, const struct wire_packet *packet)
{
    if (packet->op == WIRE_COUNTED)
        *(struct answer *)context = (struct answer){true, packet->slots};
}

static bool ask(struct loop *loop, struct link *link, const struct wire_packet *question,
                const struct answer *answer, struct error *error)
{
    int64_t start = clock_now();
    for (int64_t now = start, next = start; !answer->has_come; now = clock_now()) {
        if (now - start > link_timeout(link))
            return link_timeout_error(link, error);
        if (now >= next) {
            link_send(link, question);
            link_flush(link);
            next = now + REPEAT_PERIOD;
        }
        if (!loop_step(loop, next, error))
            return false;
    }
    return true;
}

bool census_count_slots(struct state_dir_switch target, const struct key *key, uint64_t tags,
                        const struct amounts *needs, uint32_t *slots, struct error *error)
{
    struct answer answer = {0};
    struct wire_packet question;
    membership_ask(&question, tags, needs);
    target.dpdk_port = NULL; /* a process can open its device only once */
    struct loop *loop = loop_create(error);
    if (!loop)
        return false;
    struct link *link = link_open(loop, target, key_token(key), on_packet, &answer, error);
    bool counted = link && ask(loop, link, &question, &answer, error);
    link_close(link);
    loop_destroy(loop);
    *slots = answer.slots;
    return counted;
}
