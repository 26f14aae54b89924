/* Checks the rule of p4/registers.p4 on every path through the compiled program: a pass accesses
 * each register at most once, and in the order of declaration. A read and then a write of the same
 * cell count as one access. */

#include "support/rig.h"
#include "support/test.h"

#include "switch/engine/spec.h"

struct walk {
    const struct spec *spec;
    bool *seen; /* by instruction, last access, and whether its index has changed */
    size_t accesses;
};

static bool is_op(const struct spec_instruction *instruction, const char *op)
{
    return strcmp(instruction->op, op) == 0;
}

/* Returns the operands that name the instruction's register and index, or NULL if it has none. */
static char *const *accessed(const struct spec_instruction *instruction)
{
    if (!span_starts_with(span_of(instruction->op), "reg"))
        return NULL;
    return instruction->operands + is_op(instruction, "regrd");
}

static size_t rank(const struct spec *spec, const char *name)
{
    size_t i = 0;
    while (strcmp(spec->registers[i].name, name) != 0)
        i++;
    return i;
}

static bool may_follow(const struct spec *spec, const struct spec_instruction *last,
                       const struct spec_instruction *next, bool index_changed)
{
    size_t last_rank = rank(spec, accessed(last)[0]);
    size_t next_rank = rank(spec, accessed(next)[0]);
    if (last_rank != next_rank)
        return last_rank < next_rank;
    return is_op(last, "regrd") && is_op(next, "regwr") && !index_changed &&
           strcmp(accessed(last)[1], accessed(next)[1]) == 0;
}

/* Walks all paths from instruction `at`, and returns the line of a violation, or 0. `last` is the
 * instruction of the last access, or 0 before the first. */
static unsigned follow(struct walk *walk, size_t at, size_t last, bool index_changed)
{
    const struct spec *spec = walk->spec;
    bool *seen = &walk->seen[(at * spec->instruction_count + last) * 2 + index_changed];
    const struct spec_instruction *here = &spec->instructions[at];
    if (*seen || is_op(here, "tx") || is_op(here, "drop"))
        return 0;
    *seen = true;
    if (accessed(here)) {
        walk->accesses++;
        if (last && !may_follow(spec, &spec->instructions[last], here, index_changed))
            return here->line;
        last = at;
        index_changed = false;
    }
    if (last && here->operand_count &&
        strcmp(here->operands[0], accessed(&spec->instructions[last])[1]) == 0)
        index_changed = true;
    unsigned violation = here->target ? follow(walk, here->target, last, index_changed) : 0;
    return violation || is_op(here, "jmp") ? violation : follow(walk, at + 1, last, index_changed);
}

static unsigned find_violation(struct span text, size_t *accesses)
{
    struct error error;
    struct spec *spec = spec_parse("spec", text, &error);
    assert_non_null(spec);
    struct walk walk = {spec, mem_alloc(spec->instruction_count * spec->instruction_count, 2), 0};
    unsigned violation = follow(&walk, 0, 0, false);
    *accesses = walk.accesses;
    free(walk.seen);
    spec_destroy(spec);
    return violation;
}

TEST(each_profile_keeps_the_rule)
{
    for (size_t i = 0; i < RIG_PROFILES; i++) {
        size_t accesses = 0;
        assert_int_equal(find_violation(span_of(rig_profiles[i].text), &accesses), 0);
        assert_true(accesses > 50);
    }
}

/* The pointer moves when a task is taken out, or put at the head. */
TEST(every_move_of_the_retrieve_pointer_is_checked)
{
    struct span spec = spec_builtin();
    AUTO_FREE char *text = mem_printf("%.*s", (int)spec.size, spec.data);
    const char *at = strstr(text, "\tregwr retrieve_ptr");
    assert_non_null(at);
    size_t writes = 0;
    for (; at; at = strstr(at + 1, "\tregwr retrieve_ptr"), writes++) {
        int length = (int)strcspn(at, "\n") + 1;
        AUTO_FREE char *doubled = mem_printf("%.*s%s", (int)(at - text) + length, text, at);
        size_t accesses = 0;
        assert_int_not_equal(find_violation(span_of(doubled), &accesses), 0);
    }
    assert_true(writes >= 2);
}

TEST(each_kind_of_violation_is_found)
{
    static const struct {
        const char *body; /* from line 6 */
        unsigned violation;
    } cases[] = {
        {"regrd m.x a m.i\nregwr a m.i m.x\nregrd m.x b 0", 0},
        {"jmpeq B m.x 0\nregrd m.x b 0\njmp END\nB : regrd m.x a 0", 0},
        {"regrd m.x a 0\nregrd m.x a 0", 7},
        {"regwr a 0 m.x\nregrd m.x a 0", 7},
        {"regrd m.x a 0\nregwr a 0 m.x\nregwr a 0 m.x", 8},
        {"regrd m.x a 0\nregwr a 1 m.x", 7},
        {"regrd m.x a m.i\nadd m.i 1\nregwr a m.i m.x", 8},
        {"regadd b m.i 1\nregrd m.x a 0", 7},
        {"jmpeq A m.x 0\nregrd m.x b 0\nA : regrd m.x a 0", 8},
        {"regrd m.x b 0\njmpeq A m.x 0\ndrop\nA : regrd m.x a 0", 9},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        char *text =
            mem_printf("metadata instanceof m\nregarray a size 2 initval 0\n"
                       "regarray b size 2 initval 0\napply {\nrx m.port\n%s\nEND : drop\n}\n",
                       cases[i].body);
        size_t accesses = 0;
        assert_int_equal(find_violation(span_of(text), &accesses), cases[i].violation);
        free(text);
    }
}

RUN_TESTS(cmocka_unit_test(every_move_of_the_retrieve_pointer_is_checked),
          cmocka_unit_test(each_profile_keeps_the_rule),
          cmocka_unit_test(each_kind_of_violation_is_found))
