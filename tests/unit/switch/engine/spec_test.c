/* Programs that must not load, and the line that each error names. */

#include "support/test.h"

#include "switch/control_plane.h"

#define HEAD                                                                                       \
    "struct m {\nbit<32> port\nbit<32> x\n}\nmetadata instanceof m\nregarray r size 1 initval 0\n"
#define APPLY(body) HEAD "apply {\nrx m.port\n" body "\n}\n" /* the body starts at line 9 */

/* Seven lines. */
#define WIDE "struct w {\nbit<8> a\nbit<248> b\nbit<256> c\nbit<8> d\n}\nheader w instanceof w\n"

static void expect_refusal(struct span text, const char *start)
{
    struct error error;
    assert_null(control_plane_boot(&engine_swx, "f", text, 1, &error));
    assert_int_equal(error.status, STATUS_BAD_INPUT);
    if (!span_starts_with(span_of(error.text), start))
        fail_msg("\"%s\" does not start with \"%s\"", error.text, start);
}

TEST(each_error_names_its_line)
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
        {APPLY("tx -1"), "f:9: the switch has only port 0"},
        {APPLY("hash jhash m.port m.x m.x\ntx m.port"), "f:9: the switch has only port 0"},
        {APPLY("regwr r 0 -1\ndrop"), "f:9: DPDK would change the wrong register"},
        {"struct big {\nbit<2048> a\n}\nheader h instanceof big\n" APPLY("drop"),
         "f:4: the header is over 255 bytes"},
        {WIDE APPLY("emit h.w\nemit h.w\ndrop"), "f:17: DPDK has room to emit each header once"},
        {WIDE APPLY("emit h.w\njmpeq A m.x 1\ndrop\nA : emit h.w\ndrop"), "f:19: DPDK has room"},
        {WIDE APPLY("jmpeq A m.x 1\nemit h.w\ndrop\nA : emit h.w\ndrop"),
         "f:14: a Falcon scheduler needs"},
        {WIDE APPLY("mov h.w.b h.w.b\nmov h.w.c h.w.c\ndrop"), "f:17: DPDK would move only part"},
        {WIDE APPLY("hash jhash m.x h.w.a h.w.d\nhash jhash m.x h.w.d h.w.a\ndrop"),
         "f:17: the last field of the hash"},
        {WIDE "metadata instanceof w\napply {\nrx m.a\nhash jhash m.d m.b m.c\ndrop\n}",
         "f:11: DPDK would put the hash in another field"},
        {APPLY("jmp A\nA : jmp B\nB : jmpeq C m.x\nC : drop"), "f:11: DPDK refuses 'jmpeq C m.x'"},
        {"struct aaaaaaaabbbbbbbbccccccccddddddddeeeeeeeeffffffffgggggggghhhhhhhh {",
         "f:1: a name can have at most 63"},
        {APPLY("rx m.port\ndrop"), "f:9: rx must be the first"},
        {APPLY("drop"), "f:7: a Falcon scheduler needs the register 'token'"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++)
        expect_refusal(span_of(cases[i][0]), cases[i][1]);
}

/* Each of `count` lines has its number between `before` and `after`. */
static void expect_refusal_of_many(const char *first, const char *before, const char *after,
                                   size_t count, const char *last, const char *start)
{
    struct buf text = {0};
    buf_add_text(&text, first);
    for (size_t i = 0; i < count; i++)
        buf_printf(&text, "%s%zu%s\n", before, i, after);
    buf_add_text(&text, last);
    expect_refusal(buf_span(&text), start);
    buf_free(&text);
}

TEST(each_count_has_a_limit)
{
    expect_refusal_of_many("", "regarray r", " size 1 initval 0", 300, "",
                           "f:257: a program can have at most 256 registers");
    expect_refusal_of_many("", "header h", " instanceof m", 70, "",
                           "f:65: a program can have at most 64 headers");
    expect_refusal_of_many("", "struct s", " {\n}", 300, "",
                           "f:513: a program can have at most 256 structs");
    expect_refusal_of_many("apply {\n", "L", " : drop", 70000, "}",
                           "f:10002: a program can have at most 10000 instructions");
    expect_refusal_of_many("struct s {\n", "bit<8> f", "", 70000, "}\n" APPLY("drop"),
                           "f:1: the struct is over 256 bytes");
}

static void expect_no_answer_with(const char *instructions, const char *message)
{
    const char *text = spec_builtin().data;
    const char *rest = strstr(text, "\textract h.falcon\n") + strlen("\textract h.falcon\n");
    char *changed = mem_printf("%.*s%s%s", (int)(rest - text), text, instructions, rest);
    struct error error;
    assert_null(control_plane_boot(&engine_swx, "f", span_of(changed), 1, &error));
    assert_contains(error.text, message);
    free(changed);
}

TEST(a_program_that_is_silent_or_never_lets_go_is_refused)
{
    expect_no_answer_with("drop\n", "does not answer SUBMIT");
    expect_no_answer_with("jmpneq ON h.falcon.op 5\nrecirculate\ntx 0\nON :",
                          "does not answer SWEEP");
}

TEST(a_frame_that_grows_or_shrinks_without_end_is_given_up)
{
    static const char *const programs[] = {
        WIDE APPLY("validate h.w\nemit h.w\nrecirculate\ntx 0"),
        WIDE APPLY("extract h.w\nmov h.w.a 1\nrecirculate\ntx 0"),
    };
    for (size_t i = 0; i < ARRAY_LENGTH(programs); i++) {
        struct error error;
        struct spec *spec = spec_parse("f", span_of(programs[i]), &error);
        struct engine *engine = engine_swx.create(spec, &error);
        assert_false(engine_process(engine, span_of("frame"), (struct frame_sink){0}));
        engine_destroy(engine);
        spec_destroy(spec);
    }
}

TEST(no_cut_of_the_real_program_loads)
{
    struct span text = spec_builtin();
    for (size_t size = 0; size + 4 < text.size; size += 97)
        expect_refusal((struct span){text.data, size}, "f:");
}

RUN_TESTS(cmocka_unit_test(each_error_names_its_line),
          cmocka_unit_test(a_program_that_is_silent_or_never_lets_go_is_refused),
          cmocka_unit_test(each_count_has_a_limit),
          cmocka_unit_test(a_frame_that_grows_or_shrinks_without_end_is_given_up),
          cmocka_unit_test(no_cut_of_the_real_program_loads))
