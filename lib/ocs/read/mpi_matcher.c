#include "ocs/read/mpi_matcher.h"

#include "base/idmap.h"
#include "base/mem.h"

TAILQ_HEAD(posts, mpi_post);

/* What goes from one rank to another. The counts are over the whole trace. */
struct channel {
    struct posts sends;
    struct posts receives;
    uint32_t sender;
    int64_t spare;            /* sends, less the receives that name the sender or have chosen it */
    int64_t sendrecv_balance; /* if it is 0, MPI_Sendrecv is only ever matched with itself */
    bool has_held;            /* a match awaits the choice of an earlier receive from any source */
    struct channel *next;     /* to the same receiver */
};

struct inbox {
    struct channel *channels;
    struct posts wildcards; /* the receives from any source */
};

struct mpi_matcher {
    mpi_matcher_observer *observer;
    void *context;
    uint32_t rank_count;
    struct inbox *inboxes;
    struct idmap channels;
    struct intern tags; /* numbers each sender, receiver and tag, if any source is ever named */
    int64_t *spare_of_tag;
    uint64_t serial;
    uint64_t effort;
};

static struct channel *channel_of(struct mpi_matcher *matcher, uint32_t sender, uint32_t receiver)
{
    uint64_t id = (uint64_t)sender << 32 | receiver;
    struct channel *channel = idmap_get(&matcher->channels, id);
    if (channel)
        return channel;
    channel = mem_new(struct channel);
    *channel = (struct channel){.sender = sender, .next = matcher->inboxes[receiver].channels};
    TAILQ_INIT(&channel->sends);
    TAILQ_INIT(&channel->receives);
    idmap_put(&matcher->channels, id, channel);
    return matcher->inboxes[receiver].channels = channel;
}

static int64_t *spare_of_tag(struct mpi_matcher *matcher, uint32_t sender, uint32_t receiver,
                             int32_t tag)
{
    uint32_t key[] = {sender, receiver, (uint32_t)tag}, known = matcher->tags.count;
    uint32_t number = intern_add(&matcher->tags, (struct span){(const char *)key, sizeof key});
    if (number == known)
        *mem_append(matcher->spare_of_tag, known) = 0;
    return &matcher->spare_of_tag[number];
}

static void count_action(struct mpi_matcher *matcher, const struct mpi_trace *trace, uint32_t rank,
                         const struct mpi_action *action)
{
    bool is_send = action->kind == ACTION_SEND;
    if ((!is_send && action->kind != ACTION_RECEIVE) || action->peer < 0)
        return;
    uint32_t sender = is_send ? rank : (uint32_t)action->peer;
    uint32_t receiver = is_send ? (uint32_t)action->peer : rank;
    int change = is_send ? 1 : -1;
    if (action->tag == TAG_SENDRECV)
        channel_of(matcher, sender, receiver)->sendrecv_balance += change;
    if (trace->has_any_source) {
        channel_of(matcher, sender, receiver)->spare += change;
        *spare_of_tag(matcher, sender, receiver, action->tag) += change;
    }
}

struct mpi_matcher *mpi_matcher_create(const struct mpi_trace *trace,
                                       mpi_matcher_observer *observer, void *context)
{
    struct mpi_matcher *matcher = mem_new(struct mpi_matcher);
    *matcher = (struct mpi_matcher){.observer = observer,
                                    .context = context,
                                    .rank_count = trace->rank_count,
                                    .inboxes = mem_array(struct inbox, trace->rank_count)};
    for (uint32_t rank = 0; rank < trace->rank_count; rank++) {
        TAILQ_INIT(&matcher->inboxes[rank].wildcards);
        for (uint32_t i = 0; i < trace->ranks[rank].count; i++)
            count_action(matcher, trace, rank, &trace->ranks[rank].actions[i]);
    }
    return matcher;
}

static void free_posts(const struct posts *posts)
{
    for (struct mpi_post *post = TAILQ_FIRST(posts), *next = NULL; post; post = next) {
        next = TAILQ_NEXT(post, link);
        free(post);
    }
}

void mpi_matcher_destroy(struct mpi_matcher *matcher)
{
    for (uint32_t rank = 0; rank < matcher->rank_count; rank++) {
        free_posts(&matcher->inboxes[rank].wildcards);
        for (struct channel *at = matcher->inboxes[rank].channels, *next = NULL; at; at = next) {
            next = at->next;
            free_posts(&at->sends);
            free_posts(&at->receives);
            free(at);
        }
    }
    idmap_free(&matcher->channels);
    intern_free(&matcher->tags);
    free(matcher->spare_of_tag);
    free(matcher->inboxes);
    free(matcher);
}

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): the analyzer cannot follow TAILQ_REMOVE. */
static bool accepts(const struct channel *channel, const struct mpi_post *receive,
                    const struct mpi_post *send)
{
    if (receive->tag == send->tag)
        return true;
    if (receive->tag <= TAG_COLLECTIVE || send->tag <= TAG_COLLECTIVE)
        return false;
    if (send->tag == TAG_SENDRECV)
        return channel->sendrecv_balance != 0;
    if (receive->tag == TAG_SENDRECV)
        return channel->sendrecv_balance != 0 || receive->peer == PEER_ANY;
    return receive->tag == TAG_ANY;
}

/* Returns the first post in `posts` that goes with `post`, or NULL. */
static struct mpi_post *find_partner(struct mpi_matcher *matcher, const struct channel *channel,
                                     const struct mpi_post *post)
{
    struct mpi_post *other = TAILQ_FIRST(post->is_send ? &channel->receives : &channel->sends);
    while (other &&
           !(post->is_send ? accepts(channel, other, post) : accepts(channel, post, other))) {
        other = TAILQ_NEXT(other, link);
        matcher->effort++;
    }
    return other;
}

/* Whether the receives that name the sender can do without this message. */
static bool is_spare(struct mpi_matcher *matcher, const struct channel *channel,
                     const struct mpi_post *send)
{
    return channel->spare > 0 &&
           (channel->sendrecv_balance ||
            *spare_of_tag(matcher, send->rank, (uint32_t)send->peer, send->tag) > 0);
}

static bool is_held(struct mpi_matcher *matcher, const struct channel *channel,
                    const struct mpi_post *send, const struct mpi_post *receive)
{
    const struct mpi_post *wildcard = TAILQ_FIRST(&matcher->inboxes[receive->rank].wildcards);
    for (; wildcard && wildcard->serial < receive->serial; wildcard = TAILQ_NEXT(wildcard, link)) {
        matcher->effort++;
        if (accepts(channel, wildcard, send))
            return is_spare(matcher, channel, send);
    }
    return false;
}

static void match(struct mpi_matcher *matcher, struct channel *channel, struct mpi_post *send,
                  struct mpi_post *receive)
{
    struct posts *receives =
        receive->peer == PEER_ANY ? &matcher->inboxes[receive->rank].wildcards : &channel->receives;
    TAILQ_REMOVE(&channel->sends, send, link);
    TAILQ_REMOVE(receives, receive, link);
    matcher->observer(matcher->context, send, receive);
    free(send);
    free(receive);
}

static void try_match(struct mpi_matcher *matcher, struct channel *channel, struct mpi_post *post)
{
    struct mpi_post *other = find_partner(matcher, channel, post);
    struct mpi_post *send = post->is_send ? post : other, *receive = post->is_send ? other : post;
    if (other && is_held(matcher, channel, send, receive))
        channel->has_held = true;
    else if (other)
        match(matcher, channel, send, receive);
}

static void retry_held(struct mpi_matcher *matcher, struct channel *channel)
{
    channel->has_held = false;
    for (struct mpi_post *at = TAILQ_FIRST(&channel->receives), *next = NULL; at; at = next) {
        next = TAILQ_NEXT(at, link);
        matcher->effort++;
        try_match(matcher, channel, at);
    }
}

void mpi_matcher_post(struct mpi_matcher *matcher, struct mpi_post post)
{
    struct mpi_post *copy = mem_new(struct mpi_post);
    *copy = post;
    copy->serial = matcher->serial++;
    if (post.peer == PEER_ANY) {
        TAILQ_INSERT_TAIL(&matcher->inboxes[post.rank].wildcards, copy, link);
        return;
    }
    struct channel *channel = post.is_send ? channel_of(matcher, post.rank, (uint32_t)post.peer)
                                           : channel_of(matcher, (uint32_t)post.peer, post.rank);
    struct posts *posts = post.is_send ? &channel->sends : &channel->receives;
    TAILQ_INSERT_TAIL(posts, copy, link);
    if (channel->has_held)
        retry_held(matcher, channel);
    else
        try_match(matcher, channel, copy);
}

static bool choose_for(struct mpi_matcher *matcher, struct mpi_post *wildcard, int32_t sender)
{
    struct channel *channels = matcher->inboxes[wildcard->rank].channels, *chosen = NULL;
    struct mpi_post *best = NULL;
    for (struct channel *at = channels; at; at = at->next) {
        matcher->effort++;
        if (at->spare <= 0 || (sender != PEER_ANY && at->sender != (uint32_t)sender))
            continue;
        struct mpi_post *send = find_partner(matcher, at, wildcard);
        if (send && send->bytes <= wildcard->bytes && (!best || send->time <= best->time) &&
            is_spare(matcher, at, send)) {
            best = send;
            chosen = at;
        }
    }
    if (!best)
        return false;
    chosen->spare--;
    --*spare_of_tag(matcher, best->rank, wildcard->rank, best->tag);
    match(matcher, chosen, best, wildcard);
    for (struct channel *at = channels; at; at = at->next)
        if (at->has_held)
            retry_held(matcher, at);
    return true;
}

bool mpi_matcher_choose(struct mpi_matcher *matcher, uint32_t rank, int32_t sender)
{
    struct mpi_post *wildcard = TAILQ_FIRST(&matcher->inboxes[rank].wildcards);
    for (matcher->effort++; wildcard; wildcard = TAILQ_NEXT(wildcard, link))
        if (choose_for(matcher, wildcard, sender))
            return true;
    return false;
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */

static const struct mpi_post *find_earlier(const struct posts *posts,
                                           const struct mpi_request *request,
                                           const struct mpi_post *best)
{
    const struct mpi_post *post = TAILQ_FIRST(posts);
    while (post && request && post->request != request)
        post = TAILQ_NEXT(post, link);
    return post && (!best || post->serial < best->serial) ? post : best;
}

const struct mpi_post *mpi_matcher_find(const struct mpi_matcher *matcher,
                                        const struct mpi_request *request)
{
    const struct mpi_post *best = NULL;
    for (uint32_t rank = 0; rank < matcher->rank_count; rank++) {
        best = find_earlier(&matcher->inboxes[rank].wildcards, request, best);
        for (const struct channel *at = matcher->inboxes[rank].channels; at; at = at->next)
            best = find_earlier(&at->sends, request, find_earlier(&at->receives, request, best));
    }
    return best;
}

uint64_t mpi_matcher_effort(const struct mpi_matcher *matcher)
{
    return matcher->effort;
}
