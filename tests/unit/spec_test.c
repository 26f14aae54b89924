/* Programs that must not load, and the line that is blamed. */

#include "support/test.h"

#include "switch/scheduler.h"

#define HEAD                                                                                       \
    "struct m {\nbit<32> port\nbit<32> x\n}\nmetadata instanceof m\nregarray r size 1 initval 0\n"
#define APPLY(body) HEAD "apply {\nrx m.port\n" body "\n}\n" /* the body starts at line 9 */

static void expect_refusal(struct span text, const char *start)
{
    struct error error;
    assert_null(scheduler_boot(&engine_swx, "f", text, 1, &error));
    assert_int_equal(error.status, STATUS_BAD_INPUT);
    if (!span_starts_with(span_of(error.text), start))
        fail_msg("\"%s\" does not start with \"%s\"", error.text, start);
}

TEST(each_fault_is_blamed_on_its_line)
{
    static const char *const cases[][2] = {
        {"", "f:1: the text ends with no metadata"},
        {"#include <core.p4>\nconst bit<8> X = 1;", "f:2: cannot use this 'const'"},
        {"struct m {\nbit<7> x\n}", "f:2: a field's width"},
        {"struct m {\nbool x\n}", "f:2: expected 'bit<WIDTH> NAME'"},
        {"struct m {\nbit<8> x", "f:2: the text ends before"},
        {"regarray r size 0 initval 0", "f:1: bad size"},
        {"\n\x80\x81", "f:2: this is not the text"},
        {"struct e {\n}\n" APPLY("drop"), "f:1: the struct is empty"},
        {"struct big {\nbit<2048> a\nbit<8> b\n}\n" APPLY("drop"),
         "f:1: the struct is over 256 bytes"},
        {"header h instanceof none\n" APPLY("drop"), "f:1: the header has an unknown type"},
        {"regarray r size 1 initval 0\n" APPLY("drop"), "f:7: the register repeats"},
        {"regarray big size 0x10000000 initval 0\n" APPLY("drop"), "f: the registers do not fit"},
        {APPLY("mov m.x 1\nfrobnicate m.x\ndrop"), "f:10: DPDK refuses 'frobnicate m.x'"},
        {APPLY("jmpeq L m.nothing 1\nL : drop"), "f:9: DPDK refuses"},
        {APPLY("regrd m.x none 0\ndrop"), "f:9: DPDK refuses"},
        {APPLY("regwr\ndrop"), "f:9: DPDK refuses"},
        {APPLY("tx\ndrop"), "f:9: DPDK refuses"},
        {APPLY("jmp NOWHERE\ndrop"), "f:9: the jump names no label"},
        {APPLY("L : mov m.x 1\njmp L"), "f:10: the jump names no label"},
        {APPLY("L : mov m.x 1\nL : drop"), "f:10: the label L is used twice"},
        {APPLY("mov m.x 1"), "f:9: the last instruction must be"},
        {APPLY("regadd r 0 1\ndrop"), "f:9: DPDK would change the wrong register"},
        {APPLY("mov m.x 5\ntx m.x"), "f:9: the switch has only port 0"},
        {APPLY("tx 5"), "f:9: the switch has only port 0"},
        {APPLY("rx m.port\ndrop"), "f:9: rx must be the first"},
        {APPLY("drop"), "f:7: a Falcon scheduler needs the register 'token'"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++)
        expect_refusal(span_of(cases[i][0]), cases[i][1]);
}

static void expect_no_answer_with(const char *instructions, const char *message)
{
    const char *text = spec_builtin().data;
    const char *rest = strstr(text, "\trecircid");
    char *changed = mem_printf("%.*s%s%s", (int)(rest - text), text, instructions, rest);
    struct error error;
    assert_null(scheduler_boot(&engine_swx, "f", span_of(changed), 1, &error));
    assert_contains(error.text, message);
    free(changed);
}

TEST(a_program_that_is_silent_or_never_lets_go_is_refused)
{
    expect_no_answer_with("drop\n", "does not answer SUBMIT");
    expect_no_answer_with("jmpneq ON h.falcon.op 5\nrecirculate\ntx 0\nON :",
                          "does not answer SWEEP");
}

TEST(no_cut_of_the_real_program_loads)
{
    struct span text = spec_builtin();
    for (size_t size = 0; size + 4 < text.size; size += 97)
        expect_refusal((struct span){text.data, size}, "f:");
}

RUN_TESTS(cmocka_unit_test(each_fault_is_blamed_on_its_line),
          cmocka_unit_test(a_program_that_is_silent_or_never_lets_go_is_refused),
          cmocka_unit_test(no_cut_of_the_real_program_loads))
