#include "falcon/core/requests.h"

#include <sys/param.h>

#include "base/mem.h"

#define RESEND_FIRST (50 * MILLISECOND)
#define RESEND_MAX SECOND

/* A parked request that even a sweep has not answered is lost. */
#define PARKED_MAX (WIRE_SWEEP_PERIOD + SECOND / 2)

struct request {
    uint32_t ticket;
    uint16_t wanted;
    enum wire_scope scope;
    struct requests_list *list;
    int64_t sent_at; /* NEVER once it has had an answer */
    int64_t deadline;
    TAILQ_ENTRY(request) link;
};

void requests_init(struct requests *requests, uint32_t first_ticket)
{
    *requests = (struct requests){.next_ticket = first_ticket, .owed_since = NEVER};
    TAILQ_INIT(&requests->unanswered.requests);
    TAILQ_INIT(&requests->parked.requests);
}

static void enlist(struct request *request, struct requests_list *list, int64_t deadline)
{
    request->list = list;
    request->deadline = deadline;
    TAILQ_INSERT_TAIL(&list->requests, request, link);
    list->wanted[request->scope] += request->wanted;
}

static void delist(struct request *request)
{
    TAILQ_REMOVE(&request->list->requests, request, link);
    request->list->wanted[request->scope] -= request->wanted;
}

static void forget(struct requests *requests, struct request *request)
{
    delist(request);
    idmap_remove(&requests->by_ticket, request->ticket);
    free(request);
}

static int64_t first_deadline(const struct requests_list *list)
{
    return TAILQ_EMPTY(&list->requests) ? NEVER : TAILQ_FIRST(&list->requests)->deadline;
}

static void forget_until(struct requests *requests, struct requests_list *list, int64_t time)
{
    for (struct request *request = TAILQ_FIRST(&list->requests), *next = NULL;
         request && request->deadline <= time; request = next) {
        next = TAILQ_NEXT(request, link);
        forget(requests, request);
    }
}

void requests_forget_overdue(struct requests *requests, int64_t now)
{
    requests->timeouts += first_deadline(&requests->unanswered) <= now;
    forget_until(requests, &requests->unanswered, now);
    forget_until(requests, &requests->parked, now);
}

void requests_forget_parked(struct requests *requests)
{
    forget_until(requests, &requests->parked, NEVER);
}

void requests_forget_all(struct requests *requests)
{
    forget_until(requests, &requests->unanswered, NEVER);
    requests_forget_parked(requests);
    requests->owed_since = NEVER;
}

void requests_free(struct requests *requests)
{
    requests_forget_all(requests);
    idmap_free(&requests->by_ticket);
}

void requests_add(struct requests *requests, int64_t now, struct wire_packet *packet)
{
    packet->ticket = requests->next_ticket++;
    if (!packet->count)
        return;
    struct request *request = mem_new(struct request);
    *request = (struct request){
        .ticket = packet->ticket, .wanted = packet->count, .scope = packet->scope, .sent_at = now};
    idmap_put(&requests->by_ticket, request->ticket, request);
    enlist(request, &requests->unanswered,
           now + clock_backoff(RESEND_FIRST, requests->timeouts, RESEND_MAX));
    requests->owed_since = clock_min(requests->owed_since, now);
}

/* Each answer says how many tasks the request still wants, which makes up for any lost before. */
struct requests_answer requests_note_answer(struct requests *requests, int64_t now,
                                            const struct wire_packet *packet)
{
    requests->owed_since = NEVER;
    requests->timeouts = 0;
    struct request *request = idmap_get(&requests->by_ticket, packet->ticket);
    if (!request)
        return (struct requests_answer){.trip_ns = NEVER};
    bool is_first = request->sent_at != NEVER && packet->op != WIRE_EXPIRED;
    struct requests_answer answer = {true, request->scope,
                                     is_first ? now - request->sent_at : NEVER};
    request->sent_at = NEVER;
    uint16_t wanted = MIN(request->wanted, packet->count);
    if (packet->op == WIRE_EXPIRED || wanted == 0) {
        forget(requests, request);
        if (packet->op == WIRE_EXPIRED) /* a sweep expires all, and one request replaces them */
            requests_forget_parked(requests);
        return answer;
    }
    bool parked = packet->op == WIRE_PARKED || request->list == &requests->parked;
    delist(request);
    request->wanted = wanted;
    if (parked)
        enlist(request, &requests->parked, now + PARKED_MAX);
    else
        enlist(request, &requests->unanswered, now + RESEND_FIRST);
    return answer;
}

int64_t requests_deadline(const struct requests *requests)
{
    return clock_min(first_deadline(&requests->unanswered), first_deadline(&requests->parked));
}
