#include "falcon/submit/input/script_words.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "falcon/submit/input/quoting.h"
#include "falcon/submit/input/shell_text.h"

/* The state of the syntax before a byte. */
struct point {
    uint8_t depth; /* the quotes and brackets that are open */
    bool is_quoted;
    bool is_escaped;
    bool is_intricate;
};

static struct point *follow(struct span script)
{
    struct point *points = mem_array(struct point, script.size + 1);
    struct quoting quoting = {0};
    for (size_t i = 0;; i++) {
        points[i] = (struct point){(uint8_t)quoting.depth, quoting_open_quote(&quoting) != 0,
                                   quoting_escapes(&quoting), quoting.intricate};
        if (i == script.size)
            return points;
        if (script.data[i])
            quoting_follow(&quoting, (struct span){&script.data[i], 1});
        else
            quoting_pass_value(&quoting, span_of(""));
    }
}

/* Returns whether a byte is outside the words of the command at `depth`. */
static bool is_boundary(struct span script, const struct point *points, size_t at, uint8_t depth)
{
    const struct point *before = &points[at];
    if (MIN(before->depth, points[at + 1].depth) < depth)
        return true;
    return before->depth == depth && !before->is_escaped && script.data[at] &&
           strchr(" \t\n;&|<>)", script.data[at]);
}

struct script_word *script_words_find(struct span script, size_t *count)
{
    AUTO_FREE struct point *points = follow(script);
    struct script_word *words = NULL;
    *count = 0;
    for (size_t at = 0; at < script.size; at++) {
        if (script.data[at])
            continue;
        uint8_t depth = (uint8_t)(points[at].depth - points[at].is_quoted);
        struct script_word word = {at, at + 1, false};
        while (word.start > 0 && !is_boundary(script, points, word.start - 1, depth))
            word.start--;
        while (word.end < script.size && !is_boundary(script, points, word.end, depth))
            word.end++;
        while (*count && words[*count - 1].end > word.start) {
            --*count;
            word.start = MIN(word.start, words[*count].start);
        }
        const struct point *last = &points[word.end];
        word.is_intricate = last->is_intricate || last->is_escaped || last->depth != depth;
        words = mem_resize(words, *count + 1, sizeof *words);
        words[(*count)++] = word;
        at = word.end - 1;
    }
    return words;
}

static bool is_assignment(struct span word)
{
    size_t size = 0;
    while (size < word.size && (isalnum((unsigned char)word.data[size]) || word.data[size] == '_'))
        size++;
    return size && size < word.size && word.data[size] == '=' &&
           !isdigit((unsigned char)*word.data);
}

static bool ends_with_any(struct span text, const char *bytes)
{
    return text.size && text.data[text.size - 1] && strchr(bytes, text.data[text.size - 1]);
}

static struct span without_final_blanks(struct span text)
{
    while (ends_with_any(text, " \t"))
        text.size--;
    return text;
}

/* Returns whether only assignments and keywords lie between a command's start and the text's end.
 */
static bool may_assign_after(struct span text)
{
    for (;;) {
        struct span before = text = without_final_blanks(text);
        while (before.size && !ends_with_any(before, " \t\n;&|(`"))
            before.size--;
        struct span word = span_skip(text, before.size);
        if (!word.size)
            return true;
        if (!is_assignment(word) &&
            !shell_text_is_listed(word, "{ ! if then elif else while until do env export local "
                                        "readonly declare typeset "))
            return false;
        text = before;
    }
}

const char *script_words_single_place(struct span script, struct script_word word)
{
    struct span before = without_final_blanks((struct span){script.data, word.start});
    if (ends_with_any(before, "<>") ||
        (ends_with_any(before, "|&") &&
         ends_with_any((struct span){before.data, before.size - 1}, ">")))
        return "a redirection";
    return is_assignment(span_skip(script, word.start)) && may_assign_after(before)
               ? "an assignment"
               : NULL;
}
