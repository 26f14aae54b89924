#include "support/test.h"

#include "switch/engine/engine.h"
#include "switch/engine/translate.h"

TEST(the_translator_refuses_what_it_does_not_know)
{
    static const char *const cases[][2] = {
        {"hash jhash m.x m.x m.x", "f:14: no translation is known for 'hash' with 4 operands"},
        {"extract h.e m.x", "f:14: no translation is known for 'extract' with 2 operands"},
        {"mov m.y 1", "f:14: there is no field m.y"},
        {"mov 1 m.x", "f:14: there is no field 1"},
        {"mov m 1", "f:14: there is no field m"},
        {"mov m.x h.e.wide", "f:14: h.e.wide is over 64 bits wide"},
        {"emit h.f", "f:14: there is no header h.f"},
        {"regrd m.x s 0", "f:14: there is no register s"},
        {"shr m.x 1", NULL},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        char *text = mem_printf("struct m {\nbit<32> x\n}\nstruct e {\nbit<128> wide\n}\n\n\n"
                                "header e instanceof e\nmetadata instanceof m\n"
                                "regarray r size 3 initval 0\napply {\nrx m.x\n%s\ndrop\n}\n",
                                cases[i][0]);
        struct error error;
        struct buf source = {0};
        struct spec *spec = spec_parse("f", span_of(text), &error);
        assert_int_equal(translate_spec(spec, &source, &error), !cases[i][1]);
        if (cases[i][1])
            assert_string_equal(error.text, cases[i][1]);
        assert_null(engine_native.create(spec, &error));
        assert_contains(error.text, "runs only the built-in program");
        spec_destroy(spec);
        buf_free(&source);
        free(text);
    }
}

RUN_TESTS(cmocka_unit_test(the_translator_refuses_what_it_does_not_know))
