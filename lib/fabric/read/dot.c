#include "fabric/read/dot.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/mem.h"
#include "base/scan.h"
#include "base/strmap.h"
#include "base/words.h"
#include "io/file.h"

enum { MEMORY_MAX = 256 << 20, SECONDS_MAX = 20, ABI_OLDEST = 6, ABI_NEWEST = 8 };

/* The functions of cgraph that are used. They are the same in Graphviz 2.42 and 14. */
struct cgraph {
    void *(*agread)(void *file, void *discipline);
    void *(*agseterrf)(int (*report)(char *));
    void *(*agfstnode)(void *graph);
    void *(*agnxtnode)(void *graph, void *node);
    void *(*agfstout)(void *graph, void *node);
    void *(*agnxtout)(void *graph, void *edge);
    void *(*aghead)(void *edge);
    char *(*agnameof)(void *object);
    char *(*agget)(void *object, const char *attribute);
};

#define BIND(name) (cgraph->name = (typeof(cgraph->name))dlsym(library, #name))

static bool load(struct cgraph *cgraph, struct error *error)
{
    void *library = NULL;
    for (int abi = ABI_OLDEST; !library && abi <= ABI_NEWEST; abi++)
        library = dlopen(file_path("libcgraph.so.%d", abi).text, RTLD_NOW | RTLD_LOCAL);
    if (library && BIND(agread) && BIND(agseterrf) && BIND(agfstnode) && BIND(agnxtnode) &&
        BIND(agfstout) && BIND(agnxtout) && BIND(aghead) && BIND(agnameof) && BIND(agget))
        return true;
    return error_system(error, "reading DOT takes Graphviz's libcgraph, which is not installed; "
                               "Debian has it in libcgraph6, and other systems in graphviz");
}

static void lower_limit(int resource, rlim_t value)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(resource, &limit);
    limit.rlim_cur = limit.rlim_max = MIN(limit.rlim_cur, value);
    setrlimit(resource, &limit);
}

static void confine(void)
{
    char pages[32] = "";
    FILE *sizes = fopen("/proc/self/statm", "r");
    if (sizes && fgets(pages, sizeof pages, sizes))
        lower_limit(RLIMIT_AS, strtoul(pages, NULL, 10) * (rlim_t)getpagesize() + MEMORY_MAX);
    if (sizes)
        fclose(sizes);
    lower_limit(RLIMIT_CPU, SECONDS_MAX);
    lower_limit(RLIMIT_CORE, 0);
    close(STDERR_FILENO);
}

/* cgraph passes its messages in pieces, and with no context. */
static struct buf messages;

static int keep_message(char *piece)
{
    buf_add_text(&messages, piece);
    return 0;
}

static void put(FILE *out, const char *word)
{
    fprintf(out, "%s%c", word ?: "", '\0');
}

static void put_graph(FILE *out, const struct cgraph *cgraph, void *graph)
{
    for (void *node = cgraph->agfstnode(graph); node; node = cgraph->agnxtnode(graph, node)) {
        put(out, "node");
        put(out, cgraph->agnameof(node));
        put(out, cgraph->agget(node, "function"));
        for (void *edge = cgraph->agfstout(graph, node); edge;
             edge = cgraph->agnxtout(graph, edge)) {
            put(out, "edge");
            put(out, cgraph->agnameof(cgraph->aghead(edge)));
            put(out, cgraph->agget(edge, "tailport"));
            put(out, cgraph->agget(edge, "headport"));
            put(out, cgraph->agget(edge, "rate"));
        }
    }
}

/* Writes words: the bytes used, cgraph's messages, each node followed by its edges, and "end", or
 * "more" if another graph follows. A warning counts as a fault, since cgraph warns where it splits
 * a name such as 10g in two. */
static _Noreturn void run_child(const struct cgraph *cgraph, struct span text, int fd)
{
    confine();
    FILE *in = mem_check(fmemopen((void *)text.data, text.size, "r"));
    FILE *out = mem_check(fdopen(fd, "w"));
    cgraph->agseterrf(keep_message);
    void *graph = cgraph->agread(in, NULL);
    fprintf(out, "%ld%c", ftell(in), '\0');
    put(out, graph || messages.size ? buf_text(&messages) : "syntax error");
    if (graph && !messages.size)
        put_graph(out, cgraph, graph);
    put(out, graph && cgraph->agread(in, NULL) ? "more" : "end");
    _exit(fclose(out) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

static bool ask_child(struct buf *words, struct span text, struct error *error)
{
    struct cgraph cgraph;
    int ends[2];
    if (!load(&cgraph, error))
        return false;
    if (pipe(ends) != 0)
        return error_errno(error, "cannot make a pipe");
    pid_t child = fork();
    if (child == 0) {
        file_close(&ends[0]);
        run_child(&cgraph, text, ends[1]);
    }
    bool valid = child > 0 || error_errno(error, "cannot start a process");
    file_close(&ends[1]);
    while (valid && words->size <= MEMORY_MAX) {
        ssize_t size = TEMP_FAILURE_RETRY(read(ends[0], buf_reserve(words, BUFSIZ), BUFSIZ));
        if (size <= 0)
            break;
        words->size += (size_t)size;
    }
    file_close(&ends[0]);
    if (valid)
        TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    return valid;
}

static const char *take(struct span *rest)
{
    struct span word;
    return words_next(rest, &word) ? word.data : "";
}

/* Returns whether the words are complete. */
static bool take_graph(struct dot_graph *graph, struct span rest)
{
    AUTO(strmap_free) struct strmap numbers = {0};
    AUTO_FREE const char **heads = NULL;
    uint32_t head_count = 0;
    const char *kind = take(&rest);
    for (; rest.size; kind = take(&rest)) {
        const char *name = take(&rest);
        if (strcmp(kind, "node") == 0) {
            strmap_add(&numbers, span_of(name), graph->node_count);
            *mem_append(graph->nodes, graph->node_count) = (struct dot_node){name, take(&rest)};
            continue;
        }
        *mem_append(heads, head_count) = name;
        struct dot_edge *edge = mem_append(graph->edges, graph->edge_count);
        edge->ends[0] = graph->node_count - 1;
        edge->ports[0] = take(&rest);
        edge->ports[1] = take(&rest);
        edge->rate = take(&rest);
    }
    for (uint32_t i = 0; i < head_count; i++)
        graph->edges[i].ends[1] = *strmap_add(&numbers, span_of(heads[i]), 0);
    graph->has_more = strcmp(kind, "more") == 0;
    return graph->has_more || strcmp(kind, "end") == 0;
}

/* Takes the line number out of the first message, since the caller states its own. */
static bool refuse(struct span message, uint32_t *line, struct error *error)
{
    message.size = span_find(message, '\n');
    if (!scan_text(&message, "Error: "))
        scan_text(&message, "Warning: ");
    struct span before = {message.data, span_search(message, " in line ")};
    struct span after = span_skip(message, before.size + strlen(" in line "));
    scan_number(&after, UINT32_MAX, line);
    return error_input(
        error, "this is not valid DOT: %.*s%.*s; a name with marks such as - or / needs quotes",
        SPAN_BRIEF(before), SPAN_BRIEF(after));
}

bool dot_parse(struct dot_graph *graph, struct span text, struct error *error)
{
    if (!ask_child(&graph->words, text, error))
        return false;
    struct span rest = buf_span(&graph->words);
    if (words_valid(rest)) {
        graph->used = strtoul(take(&rest), NULL, 10);
        const char *message = take(&rest);
        if (*message)
            return refuse(span_of(message), &graph->fault_line, error);
        if (take_graph(graph, rest))
            return true;
    }
    return error_input(error, "the graph takes more than the limits of 256 MiB and 20 seconds");
}

void dot_free(struct dot_graph *graph)
{
    free(graph->nodes);
    free(graph->edges);
    buf_free(&graph->words);
}
