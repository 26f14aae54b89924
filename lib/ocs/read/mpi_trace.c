#include "ocs/read/mpi_trace.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "base/decimal.h"
#include "base/mem.h"
#include "base/scan.h"
#include "ocs/optics.h"

/* What SimGrid writes for a peer that is no rank, for wildcards, and for a derived datatype. */
enum { SMPI_UNDEFINED = -333, SMPI_ANY_SOURCE = -555, SMPI_ANY_TAG = -444, SMPI_DERIVED = -1 };

enum { SENT, RECEIVED };

#define MESSAGE_MAX INT64_C(1000000000000000)

/* The sizes of SimGrid's datatypes on a 64-bit machine, by their numbers from 0. */
static const uint8_t type_sizes[] = {
    8, 4,  1, 2,  8,  4, 1,  8,  1, 1,  2,  4,  8,  8,  16, 4, 1,  1,  2, 4,
    8, 1,  2, 4,  8,  8, 16, 32, 8, 8,  8,  16, 16, 8,  8,  8, 16, 16, 4, 4,
    8, 16, 8, 16, 16, 4, 2,  4,  8, 16, 32, 1,  8,  16, 32, 0, 0,  1,  8, 8,
};

struct syntax {
    const char *name;
    enum mpi_kind kind;
    int16_t wait_tag; /* the tag with which SimGrid writes a wait for the immediate form */
    const char *fields;
    enum mpi_send_mode mode;
    bool is_immediate;
};

#define MESSAGE "RANK TAG COUNT [TYPE]"

/* The commonest come first. A collective has an immediate form too, with an i before its name. */
static const struct syntax syntaxes[] = {
    {"compute", ACTION_COMPUTE, .fields = "FLOPS"},
    {"send", ACTION_SEND, .fields = MESSAGE},
    {"recv", ACTION_RECEIVE, .fields = MESSAGE},
    {"isend", ACTION_SEND, .fields = MESSAGE, .is_immediate = true},
    {"irecv", ACTION_RECEIVE, .fields = MESSAGE, .is_immediate = true},
    {"wait", ACTION_WAIT, .fields = "SENDER RECEIVER TAG"},
    {"test", ACTION_TEST, .fields = "SENDER RECEIVER TAG"},
    {"waitall", ACTION_WAIT_ALL, .fields = "[COUNT]"},
    {"waitAny", ACTION_WAIT_ANY, .fields = "[COUNT]"},
    {"testall", ACTION_TEST_MANY, .fields = "nothing more"},
    {"testany", ACTION_TEST_MANY, .fields = "nothing more"},
    {"testsome", ACTION_TEST_MANY, .fields = "nothing more"},
    {"Ssend", ACTION_SEND, .fields = MESSAGE, SEND_SYNCHRONOUS},
    {"ISsend", ACTION_SEND, .fields = MESSAGE, SEND_SYNCHRONOUS, true},
    {"bsend", ACTION_SEND, .fields = MESSAGE, SEND_BUFFERED},
    {"ibsend", ACTION_SEND, .fields = MESSAGE, SEND_BUFFERED, true},
    {"sleep", ACTION_SLEEP, .fields = "SECONDS"},
    {"init", .kind = ACTION_INIT},
    {"finalize", .kind = ACTION_FINALIZE},
    {"comm_size", .kind = ACTION_NOTHING},
    {"comm_dup", .kind = ACTION_NOTHING},
    {"barrier", ACTION_BARRIER, -779, .fields = "nothing more"},
    {"bcast", ACTION_BCAST, -3335, .fields = "COUNT [ROOT [TYPE]]"},
    {"reduce", ACTION_REDUCE, -113, .fields = "COUNT FLOPS [ROOT [TYPE]]"},
    {"allreduce", ACTION_ALLREDUCE, -4446, .fields = "COUNT FLOPS [TYPE]"},
    {"scan", ACTION_SCAN, -889, .fields = "COUNT FLOPS [TYPE]"},
    {"exscan", ACTION_SCAN, -889, .fields = "COUNT FLOPS [TYPE]"},
    {"gather", ACTION_GATHER, -446, .fields = "COUNT [COUNT] ROOT TYPE TYPE"},
    {"gatherv", ACTION_GATHERV, -2224, .fields = "COUNT COUNTS... ROOT TYPE TYPE"},
    {"scatter", ACTION_SCATTER, -224, .fields = "COUNT [COUNT] ROOT TYPE TYPE"},
    {"scatterv", ACTION_SCATTERV, -335, .fields = "COUNTS... COUNT ROOT TYPE TYPE"},
    {"allgather", ACTION_ALLGATHER, -557, .fields = "COUNT [COUNT] TYPE TYPE"},
    {"allgatherv", ACTION_ALLGATHERV, -668, .fields = "COUNT COUNTS... TYPE TYPE"},
    {"alltoall", ACTION_ALLTOALL, -1113, .fields = "COUNT [COUNT] TYPE TYPE"},
    {"alltoallv", ACTION_ALLTOALLV, -1001, .fields = "SUM COUNTS... SUM COUNTS... TYPE TYPE"},
    {"reducescatter", ACTION_REDUCE_SCATTER, -890, .fields = "COUNTS... FLOPS TYPE"},
};

static const struct syntax sendrecv = {"sendRecv", ACTION_SEND,
                                       .fields = "COUNT RECEIVER COUNT SENDER TYPE TYPE"};

/* One line. After a failure the functions that read its fields return 0. */
struct parser {
    struct mpi_trace *trace;
    uint32_t rank;
    const struct syntax *syntax;
    const struct span *fields;
    size_t count;
    struct mpi_action action;
    double flops; /* of a reduction */
    bool failed;
};

void mpi_trace_init(struct mpi_trace *trace, struct error *error)
{
    *trace = (struct mpi_trace){.error = error,
                                .ranks = mem_array(struct mpi_rank, OPTICS_PORTS_MAX),
                                .communicators = mem_grow(NULL, 0, sizeof *trace->communicators)};
    trace->communicators[0] = (struct mpi_communicator){0};
    intern_add(&trace->member_lists, span_of("all"));
}

void mpi_trace_free(struct mpi_trace *trace)
{
    for (uint32_t rank = 0; rank < trace->rank_count; rank++)
        free(trace->ranks[rank].actions);
    for (uint32_t i = 0; i < trace->member_lists.count; i++)
        free(trace->communicators[i].members);
    intern_free(&trace->files);
    intern_free(&trace->member_lists);
    free(trace->communicators);
    free(trace->ranks);
    free(trace->sizes);
    free(trace->words);
}

bool mpi_trace_fail(const struct mpi_trace *trace, uint32_t rank, uint32_t line, const char *format,
                    ...)
{
    va_list args;
    va_start(args, format);
    AUTO_FREE char *text = mem_vprintf(format, args);
    va_end(args);
    return error_input(trace->error, "%s: rank %u, line %u: %s",
                       intern_text(&trace->files, trace->ranks[rank].file).data, rank, line, text);
}

#define FAIL(parser, ...)                                                                          \
    ((parser)->failed = (parser)->failed || !mpi_trace_fail((parser)->trace, (parser)->rank,       \
                                                            (parser)->action.line, __VA_ARGS__))

static const struct syntax *find_syntax(struct span name)
{
    for (const struct syntax *at = syntaxes; at < syntaxes + ARRAY_LENGTH(syntaxes); at++)
        if (name.size && at->name[0] == name.data[0] && span_is(name, at->name))
            return at;
    return span_is(name, sendrecv.name) ? &sendrecv : NULL;
}

static const struct syntax *syntax_of(const struct mpi_action *action)
{
    const struct syntax *at = syntaxes;
    while (at->kind != action->kind)
        at++;
    return at;
}

const char *mpi_trace_name(const struct mpi_action *action)
{
    return syntax_of(action)->name;
}

static uint64_t key_of(int32_t sender, int32_t receiver, int32_t tag)
{
    return (uint64_t)(uint16_t)sender << 48 | (uint64_t)(uint16_t)receiver << 32 | (uint32_t)tag;
}

uint64_t mpi_trace_key(uint32_t rank, const struct mpi_action *action)
{
    if (action->kind >= ACTION_BARRIER)
        return key_of(0, 0, syntax_of(action)->wait_tag);
    int32_t peer = MAX(action->peer, PEER_ANY);
    return action->kind == ACTION_SEND ? key_of((int32_t)rank, peer, action->tag)
                                       : key_of(peer, (int32_t)rank, action->tag);
}

static bool has_fields(struct parser *parser, size_t least, size_t most)
{
    if (parser->count < least || parser->count > most)
        FAIL(parser, "%s takes %s", parser->syntax->name, parser->syntax->fields);
    return !parser->failed;
}

static int64_t read_whole(struct parser *parser, size_t at, int64_t least, int64_t most,
                          const char *what)
{
    int64_t value = 0;
    if (decimal_parse_whole(parser->fields[at], &value) && value >= least && value <= most)
        return value;
    FAIL(parser, "'%.*s' is not %s", SPAN_BRIEF(parser->fields[at]), what);
    return 0;
}

static double read_amount(struct parser *parser, size_t at)
{
    double value = 0;
    if (decimal_parse_real(parser->fields[at], &value) && value >= 0)
        return value;
    FAIL(parser, "'%.*s' is not a number from 0", SPAN_BRIEF(parser->fields[at]));
    return 0;
}

static int16_t read_rank(struct parser *parser, size_t at)
{
    return (int16_t)read_whole(parser, at, 0, OPTICS_PORTS_MAX - 1, "a rank");
}

static int16_t read_peer(struct parser *parser, size_t at)
{
    int64_t rank = read_whole(parser, at, SMPI_ANY_SOURCE, OPTICS_PORTS_MAX - 1, "a rank");
    if (rank >= 0)
        return (int16_t)rank;
    return rank == SMPI_UNDEFINED || rank == SMPI_ANY_SOURCE ? PEER_ANY : read_rank(parser, at);
}

static int32_t read_tag(struct parser *parser, size_t at, bool may_be_any)
{
    if (may_be_any && span_is(parser->fields[at], "-444"))
        return TAG_ANY;
    return (int32_t)read_whole(parser, at, 0, INT32_MAX, "a tag");
}

/* Returns the size of the datatype in a field, which may be absent, or -1 if it is derived. */
static int64_t read_type(struct parser *parser, size_t at, int side)
{
    if (parser->trace->mark.is_given)
        return parser->trace->mark.type_sizes[side];
    if (at >= parser->count)
        return parser->trace->ranks[parser->rank].counts_doubles ? 8 : 1;
    int64_t type = read_whole(parser, at, SMPI_DERIVED, ARRAY_LENGTH(type_sizes) - 1, "a datatype");
    return type == SMPI_DERIVED ? -1 : type_sizes[type];
}

static uint64_t read_bytes(struct parser *parser, size_t at, int64_t type_size)
{
    int64_t count = read_whole(parser, at, 0, INT64_MAX, "a count");
    if (count && type_size < 0)
        FAIL(parser, "SimGrid does not write the size of a derived datatype; " MPI_TRACE_ADVICE);
    if (type_size > 0 && count > MESSAGE_MAX / type_size)
        FAIL(parser, "the message is larger than the limit of 10^15 bytes");
    return parser->failed ? 0 : (uint64_t)(count * type_size);
}

static uint64_t read_room(struct parser *parser, size_t at, size_t type_at)
{
    int64_t type_size = read_type(parser, type_at, RECEIVED);
    return type_size < 0 ? BYTES_ANY : read_bytes(parser, at, type_size);
}

static void add_action(struct parser *parser, struct mpi_action action)
{
    struct mpi_rank *rank = &parser->trace->ranks[parser->rank];
    action.line = parser->action.line;
    *mem_append(rank->actions, rank->count) = action;
    parser->trace->action_count++;
    parser->trace->has_any_source |= action.peer == PEER_ANY || action.peer == PEER_UNSURE;
}

static void parse_message(struct parser *parser)
{
    struct mpi_action *action = &parser->action;
    bool is_send = action->kind == ACTION_SEND;
    if (!has_fields(parser, 3, 4))
        return;
    const struct mpi_mark *mark = &parser->trace->mark;
    action->peer = read_peer(parser, 0);
    if (action->peer == PEER_ANY && (is_send || mark->is_null))
        action->peer = PEER_NULL;
    else if (action->is_immediate && !mark->is_given && span_is(parser->fields[0], "-333"))
        action->peer = PEER_UNSURE;
    action->tag = read_tag(parser, 1, !is_send || action->peer == PEER_NULL);
    if (action->peer != PEER_NULL)
        action->bytes =
            is_send ? read_bytes(parser, 2, read_type(parser, 3, SENT)) : read_room(parser, 2, 3);
}

/* Makes it an immediate receive, a send, and a wait for the receive. */
static void parse_sendrecv(struct parser *parser)
{
    if (!has_fields(parser, 6, 6))
        return;
    struct mpi_action receive = {ACTION_RECEIVE, .is_immediate = true, .tag = TAG_SENDRECV};
    struct mpi_action send = {ACTION_SEND, .tag = TAG_SENDRECV};
    send.bytes = read_bytes(parser, 0, read_type(parser, 4, SENT));
    send.peer = read_rank(parser, 1);
    receive.bytes = read_room(parser, 2, 5);
    receive.peer = read_peer(parser, 3);
    add_action(parser, receive);
    add_action(parser, send);
    parser->action.kind = ACTION_WAIT;
    parser->action.key = mpi_trace_key(parser->rank, &receive);
}

/* For a collective, only the tag has a meaning. */
static void parse_wait(struct parser *parser)
{
    enum { ALLTOALLW_TAG = -1021, ALLTOALLV_TAG = -1001 };
    if (!has_fields(parser, 3, 3))
        return;
    int32_t tag = (int32_t)read_whole(parser, 2, INT16_MIN, INT32_MAX, "a tag");
    if (tag < 0 && tag != SMPI_ANY_TAG) {
        parser->action.key = key_of(0, 0, tag == ALLTOALLW_TAG ? ALLTOALLV_TAG : tag);
        return;
    }
    int16_t sender = read_peer(parser, 0);
    parser->action.key = key_of(sender, read_peer(parser, 1), MAX(tag, TAG_ANY));
}

/* Adds a list of sizes, one for each member, to the trace's. Returns the sum of its counts. */
static uint64_t read_list(struct parser *parser, size_t at, size_t length, int64_t type_size)
{
    struct mpi_trace *trace = parser->trace;
    uint64_t sum = 0;
    if (length > OPTICS_PORTS_MAX)
        FAIL(parser, "it lists more ranks than the limit of %d", OPTICS_PORTS_MAX);
    parser->action.listed = (uint16_t)length;
    for (size_t i = 0; i < length && !parser->failed; i++) {
        uint64_t bytes = read_bytes(parser, at + i, type_size);
        *mem_append(trace->sizes, trace->size_count) = bytes;
        sum += bytes / (uint64_t)MAX(type_size, 1);
    }
    return sum;
}

/* bcast and the reductions: a count, and then the flops and the root for those that have them. */
static void parse_vector(struct parser *parser)
{
    struct mpi_action *action = &parser->action;
    size_t root_at = action->kind == ACTION_BCAST ? 1 : 2;
    bool has_root = action->kind == ACTION_BCAST || action->kind == ACTION_REDUCE;
    if (!has_fields(parser, root_at, root_at + has_root + 1))
        return;
    action->bytes = read_bytes(parser, 0, read_type(parser, root_at + has_root, SENT));
    if (root_at > 1)
        parser->flops = read_amount(parser, 1);
    if (has_root && root_at < parser->count)
        action->peer = read_rank(parser, root_at);
}

/* Each side has a count and a type, but a count of 0 to receive is left out. A side that MPI
 * ignores at this rank may hold anything. */
static void parse_blocks(struct parser *parser)
{
    struct mpi_action *action = &parser->action;
    bool has_root = action->kind == ACTION_GATHER || action->kind == ACTION_SCATTER;
    size_t count = parser->count, least = 3 + (size_t)has_root;
    if (!has_fields(parser, least, least + 1))
        return;
    if (has_root)
        action->peer = read_rank(parser, count - 3);
    if (has_root && (action->place == action->peer) == (action->kind == ACTION_SCATTER))
        action->bytes = read_bytes(parser, 0, read_type(parser, count - 2, SENT));
    else if (count > least)
        action->bytes = read_bytes(parser, 1, read_type(parser, count - 1, RECEIVED));
}

/* gatherv and scatterv. Only the root has a list; the zeros of another get its own size. */
static void parse_rooted_list(struct parser *parser)
{
    struct mpi_action *action = &parser->action;
    if (!has_fields(parser, 5, SIZE_MAX))
        return;
    size_t length = parser->count - 4, types_at = parser->count - 2;
    bool is_gather = action->kind == ACTION_GATHERV;
    action->peer = read_rank(parser, length + 1);
    bool is_root = action->place == action->peer;
    int side = is_root == is_gather ? RECEIVED : SENT;
    int64_t type_size = read_type(parser, types_at + (size_t)side, side);
    action->sizes = parser->trace->size_count;
    read_list(parser, is_gather, length, type_size);
    if (!is_root && !parser->failed && action->place < length)
        parser->trace->sizes[action->sizes + action->place] =
            read_bytes(parser, is_gather ? 0 : length, type_size);
}

/* MPI_Alltoallw is written in the same way, but with only its first types, and sums in bytes. */
static void parse_alltoallv(struct parser *parser)
{
    if (!has_fields(parser, 6, parser->count % 2 ? 0 : SIZE_MAX))
        return;
    size_t length = (parser->count - 4) / 2;
    parser->action.sizes = parser->trace->size_count;
    for (int side = SENT; side <= RECEIVED; side++) {
        size_t at = (size_t)side * (length + 1);
        int64_t type_size = read_type(parser, parser->count - 2 + (size_t)side, side);
        uint64_t sum = read_list(parser, at + 1, length, type_size);
        /* SimGrid adds in an int. */
        uint32_t stated = (uint32_t)read_whole(parser, at, INT64_MIN, INT64_MAX, "a sum");
        if (type_size > 0 && stated != (uint32_t)sum &&
            stated != (uint32_t)(sum * (uint64_t)type_size))
            FAIL(parser, "the counts do not add up to their sum; if this is MPI_Alltoallw with "
                         "mixed datatypes, SimGrid has left out their sizes");
    }
}

/* For MPI_Reduce_scatter_block, SimGrid writes as many zeros as its count, and then the type. */
static void parse_reduce_scatter(struct parser *parser)
{
    if (!has_fields(parser, 1, SIZE_MAX))
        return;
    size_t last = parser->count - 1, zeros = 0;
    int64_t type_size = read_type(parser, last, SENT);
    while (zeros < last && span_is(parser->fields[zeros], "0"))
        zeros++;
    if (zeros == last && type_size >= 0) {
        parser->action.bytes = zeros * (uint64_t)type_size;
    } else if (zeros == last) {
        FAIL(parser, "SimGrid does not write the size of a derived datatype; " MPI_TRACE_ADVICE);
    } else if (has_fields(parser, 3, SIZE_MAX)) {
        parser->action.sizes = parser->trace->size_count;
        read_list(parser, 0, last - 1, type_size);
        parser->flops = read_amount(parser, last - 1);
    }
}

static void find_place(struct parser *parser)
{
    const struct mpi_trace *trace = parser->trace;
    const struct mpi_communicator *communicator = &trace->communicators[trace->mark.communicator];
    uint32_t place = communicator->members ? 0 : parser->rank;
    while (communicator->members && place < communicator->size &&
           communicator->members[place] != parser->rank)
        place++;
    if (communicator->members && place == communicator->size)
        FAIL(parser, "the rank is not a member of its communicator");
    parser->action.communicator = trace->mark.communicator;
    parser->action.place = (uint16_t)place;
}

static void parse_collective(struct parser *parser)
{
    enum mpi_kind kind = parser->action.kind;
    find_place(parser);
    if (kind == ACTION_BARRIER) {
        has_fields(parser, 0, 0);
    } else if (kind <= ACTION_SCAN) {
        parse_vector(parser);
    } else if (kind == ACTION_GATHERV || kind == ACTION_SCATTERV) {
        parse_rooted_list(parser);
    } else if (kind == ACTION_ALLTOALLV) {
        parse_alltoallv(parser);
    } else if (kind == ACTION_REDUCE_SCATTER) {
        parse_reduce_scatter(parser);
    } else if (kind != ACTION_ALLGATHERV) {
        parse_blocks(parser);
    } else if (has_fields(parser, 4, SIZE_MAX)) {
        parser->action.sizes = parser->trace->size_count;
        read_list(parser, 1, parser->count - 3, read_type(parser, parser->count - 1, RECEIVED));
    }
    if (!parser->rank && !parser->trace->mark.is_given && !parser->action.listed)
        parser->trace->assumed_count++;
}

static void add_communicator(struct parser *parser, struct span list)
{
    struct mpi_trace *trace = parser->trace;
    uint32_t number = trace->mark.communicator, rank = 0;
    bool is_member[OPTICS_PORTS_MAX] = {0}, is_valid = false;
    struct mpi_communicator added = {0};
    while (scan_number(&list, OPTICS_PORTS_MAX - 1, &rank) && !is_member[rank]) {
        is_member[rank] = true;
        *mem_append(added.members, added.size) = (uint16_t)rank;
        is_valid = !list.size;
        scan_text(&list, ",");
    }
    trace->communicators = mem_grow(trace->communicators, number, sizeof added);
    trace->communicators[number] = added;
    if (!is_valid)
        FAIL(parser, "the mark does not end with a list of different ranks");
}

/* The location of a call is of no use, unless it is a mark: ocs:SIZE:SIZE:RANK,RANK... */
static void parse_location(struct parser *parser)
{
    struct mpi_trace *trace = parser->trace;
    struct mpi_mark *mark = &trace->mark;
    struct span rest = parser->count ? parser->fields[0] : span_of("");
    *mark = (struct mpi_mark){.is_given = scan_text(&rest, "ocs:")};
    if (!mark->is_given)
        return;
    trace->has_marks = true;
    for (int side = SENT; side <= RECEIVED; side++)
        if (!scan_number(&rest, INT32_MAX, &mark->type_sizes[side]) || !scan_text(&rest, ":"))
            FAIL(parser, "the mark is not ocs:SIZE:SIZE:RANKS");
    mark->is_null = span_is(rest, "none");
    if (mark->is_null)
        return;
    uint32_t known = trace->member_lists.count;
    mark->communicator = intern_add(&trace->member_lists, rest);
    if (mark->communicator == known)
        add_communicator(parser, rest);
}

static void parse_fields(struct parser *parser)
{
    struct mpi_rank *rank = &parser->trace->ranks[parser->rank];
    struct mpi_action *action = &parser->action;
    switch (action->kind) {
    case ACTION_COMPUTE:
    case ACTION_SLEEP:
        action->amount = has_fields(parser, 1, 1) ? read_amount(parser, 0) : 0;
        break;
    case ACTION_SEND:
    case ACTION_RECEIVE:
        (parser->syntax == &sendrecv ? parse_sendrecv : parse_message)(parser);
        break;
    case ACTION_WAIT:
    case ACTION_TEST:
        parse_wait(parser);
        break;
    case ACTION_WAIT_ALL:
    case ACTION_WAIT_ANY:
        action->amount = has_fields(parser, 0, 1) && parser->count ? read_amount(parser, 0) : 1e18;
        break;
    case ACTION_TEST_MANY:
        has_fields(parser, 0, 0);
        break;
    case ACTION_INIT:
        if (rank->has_init)
            FAIL(parser, "the rank starts a second time, so its file is listed or joined twice");
        rank->has_init = true;
        rank->counts_doubles = parser->count > 0;
        break;
    case ACTION_FINALIZE:
        rank->has_finalize = true;
        break;
    case ACTION_NOTHING:
        break;
    default:
        parse_collective(parser);
    }
}

static void refuse_action(struct parser *parser, struct span name)
{
    const char *what = "is no action that can be read";
    if (span_starts_with(name, "Start"))
        what = "starts a persistent request, of which SimGrid writes too little; " MPI_TRACE_ADVICE;
    else if (span_is(name, "IO"))
        what = "is file I/O, which cannot be replayed";
    else if (span_starts_with(name, "Win_") || span_is(name, "Put") || span_is(name, "Get"))
        what = "is one-sided communication, of which SimGrid writes too little to replay it";
    FAIL(parser, "'%.*s' %s", SPAN_BRIEF(name), what);
}

static void parse_action(struct parser *parser, struct span name)
{
    const struct syntax *syntax = find_syntax(name);
    if (!syntax && span_is(name, "location")) {
        parse_location(parser);
        return;
    }
    bool has_i = !syntax && span_starts_with(name, "i");
    parser->syntax = syntax = has_i ? find_syntax(span_skip(name, 1)) : syntax;
    if (!syntax || (has_i && syntax->kind < ACTION_BARRIER)) {
        refuse_action(parser, name);
        return;
    }
    parser->action.kind = (uint8_t)syntax->kind;
    parser->action.mode = (uint8_t)syntax->mode;
    parser->action.is_immediate = has_i || syntax->is_immediate;
    parse_fields(parser);
    add_action(parser, parser->action);
    if (parser->flops > 0)
        add_action(parser, (struct mpi_action){ACTION_COMPUTE, .amount = parser->flops});
    parser->trace->mark = (struct mpi_mark){0};
}

/* Returns the count of words. */
static size_t split(struct mpi_trace *trace, struct span line)
{
    size_t count = 0;
    for (const char *at = line.data, *end = at + line.size; at < end; at++) {
        const char *start = at;
        while (at < end && *at != ' ' && *at != '\t')
            at++;
        if (at == start)
            continue;
        if (count == trace->word_capacity)
            trace->words = mem_grow(trace->words, trace->word_capacity++, sizeof *trace->words);
        trace->words[count++] = (struct span){start, (size_t)(at - start)};
        if (at == end)
            break;
    }
    return count;
}

bool mpi_trace_is_action(struct span line)
{
    struct span rank, name;
    int64_t number = 0;
    return scan_word(&line, &rank) && decimal_parse_whole(rank, &number) &&
           scan_word(&line, &name) && (find_syntax(name) || span_is(name, "location"));
}

bool mpi_trace_read(struct mpi_trace *trace, struct source *source, uint32_t actions_max)
{
    uint32_t file = intern_add(&trace->files, span_of(source->name));
    while (source_next_line(source)) {
        size_t count = split(trace, source->text);
        int64_t number = 0;
        if (count < 2 || !decimal_parse_whole(trace->words[0], &number) || number < 0)
            return source_fail(source, "a line of an MPI trace starts with a rank and an action");
        if (number >= OPTICS_PORTS_MAX)
            return source_fail(source, "there are more ranks than the limit of %d",
                               OPTICS_PORTS_MAX);
        if (trace->action_count + trace->size_count / 4 >= actions_max || source->line > UINT32_MAX)
            return source_fail(source, "there are more actions than the limit of %u", actions_max);
        struct mpi_rank *rank = &trace->ranks[number];
        if (rank->last_line && rank->file != file)
            return source_fail(source, "rank %d is also in %s", (int)number,
                               intern_text(&trace->files, rank->file).data);
        rank->file = file;
        rank->last_line = (uint32_t)source->line;
        trace->rank_count = MAX(trace->rank_count, (uint32_t)number + 1);
        struct parser parser = {trace, (uint32_t)number, .fields = trace->words + 2,
                                .count = count - 2, .action.line = rank->last_line};
        parse_action(&parser, trace->words[1]);
        source->failed = parser.failed;
    }
    return !source->failed;
}

static bool check_rank(const struct mpi_trace *trace, uint32_t number)
{
    const struct mpi_rank *rank = &trace->ranks[number];
    if (rank->has_init && !rank->has_finalize)
        return mpi_trace_fail(trace, number, rank->last_line,
                              "the trace ends without finalize, so it was cut short");
    for (uint32_t i = 0; i < rank->count; i++) {
        const struct mpi_action *action = &rank->actions[i];
        if ((action->kind == ACTION_SEND || action->kind == ACTION_RECEIVE) &&
            action->peer >= (int32_t)trace->rank_count)
            return mpi_trace_fail(trace, number, action->line,
                                  "the trace has no rank %d; give the index of all ranks' files",
                                  action->peer);
    }
    return true;
}

bool mpi_trace_finish(struct mpi_trace *trace)
{
    trace->communicators[0].size = trace->rank_count;
    for (uint32_t number = 0; number < trace->rank_count; number++)
        if (!trace->ranks[number].last_line)
            return mpi_trace_fail(trace, trace->rank_count - 1, 1,
                                  "the trace has no rank %u; give the index of all ranks' files",
                                  number);
    for (uint32_t number = 0; number < trace->rank_count; number++)
        if (!check_rank(trace, number))
            return false;
    return true;
}
