#include "support/test.h"

#include "plot/page.h"

TEST(a_page_keeps_its_texts_as_text)
{
    struct buf out = {0};
    struct text_table table = {.layout = "lr"};
    text_table_add(&table, "<name>\tsize");
    text_table_add(&table, "a&b\t1");
    page_add(&out, PAGE_ANSWER, "%s", "<i>");
    page_add_table(&out, &table);
    page_add_fact(&out, (struct page_fact){"<a>", "<b>", "<c>", false});
    assert_contains(buf_text(&out), "<p class=\"answer\">&#60;i&#62;</p>");
    assert_contains(out.data, "<th>&#60;name&#62;</th>");
    assert_contains(out.data, "<td>a&#38;b</td><td class=\"r\">1</td>");
    assert_contains(out.data, "&#60;a&#62; <strong>&#60;b&#62;</strong> &#60;c&#62;</p>");
    buf_free(&out);
}

RUN_TESTS(cmocka_unit_test(a_page_keeps_its_texts_as_text))
