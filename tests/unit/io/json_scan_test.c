#include "support/test.h"

#include "io/json_document.h"
#include "io/json_scan.h"
#include "support/input.h"

/* Notes the text of "text", the words of "words" and the tree of "tree", and skips the rest. */
static bool note_member(struct json_scan *scan, struct span key, void *notes)
{
    struct span text;
    if (span_is(key, "words"))
        return json_scan_words(scan, notes);
    if (span_is(key, "tree")) {
        json_t *tree = json_scan_tree(scan, 30);
        if (!tree)
            return false;
        json_document_write(notes, tree);
        json_decref(tree);
        return true;
    }
    if (!span_is(key, "text"))
        return json_scan_skip(scan);
    bool valid = json_scan_text(scan, &text);
    buf_add(notes, text);
    return valid;
}

/* `expected` is the notes, or else the start of the error. */
static void expect_scan(const char *text, struct span expected)
{
    struct error error;
    struct source source = {0};
    struct json_scan scan = {.source = &source};
    struct buf notes = {0};
    source_start_on(&source, text, &error);
    if (json_scan_find_start(&source) && json_scan_object(&scan, note_member, &notes)) {
        assert_true(json_scan_is_at_end(&scan));
        assert_span_equal(buf_span(&notes), expected);
    } else {
        assert_true(source.failed);
        assert_span_equal((struct span){error.text, expected.size}, expected);
    }
    buf_free(&notes);
    json_scan_free(&scan);
    source_close(&source);
}

TEST(values_may_be_broken_into_lines_anywhere)
{
    expect_scan("{\"text\":1700000000.123456789}", BYTES("1700000000.123456789"));
    expect_scan("[root@a ~]# cat f\n{\n\"text\"\n:\n\"\\u00e9\\\"\"\n}\n\n", BYTES("\xc3\xa9\""));
    expect_scan("{\"a\":[true,\n{\"text\":false}],\"words\":[\"x\",\nnull,7]}", BYTES("x\0"
                                                                                      "7\0"));
    expect_scan("{\"tree\":\n{\"a\":[\n\"]}\"]\n},\"tree\":1.5}", BYTES("{\"a\":[\"]}\"]}\n1.5\n"));
}

TEST(a_fault_is_named_with_its_line)
{
    expect_scan("{\n\"text\":[1]}",
                BYTES("test:2: expected a number or a string, and found '[1]}'"));
    expect_scan("{\"a\":[1\n", BYTES("test:1: the JSON is cut short"));
    expect_scan("{\"tree\":[\n1,\n,\n2]}", BYTES("test:3: bad JSON"));
    expect_scan("{\"tree\":[\"longer than the limit of the test\"]}",
                BYTES("test:1: a value is longer"));
    expect_scan("Title\n1,\"a\":2}\n{}", BYTES("test:2: expected an object"));
    expect_scan("\nTitle\n", BYTES("test:2: expected a JSON object"));
}

RUN_TESTS(cmocka_unit_test(values_may_be_broken_into_lines_anywhere),
          cmocka_unit_test(a_fault_is_named_with_its_line))
