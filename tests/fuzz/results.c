/* Any file as results, for a report and for a sweep that resumes. Whatever they name stays text,
 * and resuming loses none of them. */

#include <string.h>
#include <unistd.h>

#include "fuzz.h"
#include "io/escape.h"
#include "study/checkpoint.h"
#include "study/html_report.h"

/* No page has a tag that starts with Z, and some seeds have it in their names. */
static void check_text(struct buf *text, bool is_markup)
{
    REQUIRE(escape_is_utf8(buf_span(text)));
    for (size_t i = 0; i < text->size; i++)
        REQUIRE(text->data[i] == '\n' || ((uint8_t)text->data[i] >= ' ' && text->data[i] != 0x7f));
    REQUIRE(!is_markup || !strstr(buf_text(text), "<Z"));
    buf_free(text);
}

static void check_report(const struct study *study)
{
    struct advice *advice = advice_create(study, &(struct advice_goal){0});
    struct buf text = {0};
    report_write_text(&text, advice, (struct span){0});
    check_text(&text, false);
    html_report_write(&text, advice, (struct span){0});
    check_text(&text, true);
    report_write_json(&text, advice, (struct span){0});
    json_t *document = json_loadb(text.data, text.size, JSON_ALLOW_NUL, NULL);
    buf_free(&text);
    REQUIRE(json_array_size(json_object_get(document, "runs")) == study->all.count);
    REQUIRE(json_array_size(json_object_get(document, "advice")) == advice->groups.count);
    json_decref(document);
    advice_destroy(advice);
}

static void try_report(const char *path)
{
    struct error error;
    struct result_list results = {0};
    bool valid = result_list_read(&results, path, &error) && results.count;
    struct study *study = valid ? study_create(&results, &error) : NULL;
    if (study) {
        check_report(study);
        study_destroy(study);
        study_filter(&results, (struct span){"nodes=2,4", sizeof "nodes=2,4"}, &error);
    }
    result_list_free(&results);
}

static void ignore(void *context, const char *text)
{
}

/* What a sweep of no runs would make of `content`, as FILE or as FILE.part. */
static bool resume(struct span content, const char *suffix, struct buf *kept)
{
    char directory[] = "/tmp/fuzz-results-XXXXXX";
    REQUIRE(mkdtemp(directory));
    char *path = mem_printf("%s/out", directory), *source = mem_printf("%s%s", path, suffix);
    int fd = -1;
    char *in_memory = fuzz_file(content, &fd);
    REQUIRE(symlink(in_memory, source) == 0);
    struct error error;
    struct checkpoint *checkpoint = checkpoint_open(path, true, ignore, &error);
    bool valid = checkpoint && checkpoint_keep_others(checkpoint, kept, &error);
    checkpoint_close(checkpoint, true);
    unlink(source);
    REQUIRE(rmdir(directory) == 0);
    file_close(&fd);
    free(in_memory);
    free(source);
    free(path);
    return valid;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span content = {(const char *)data, size};
    int fd = -1;
    char *path = fuzz_file(content, &fd);
    try_report(path);
    file_close(&fd);
    free(path);

    struct buf first = {0}, second = {0};
    if (resume(content, size % 2 ? "" : ".part", &first))
        REQUIRE(resume(buf_span(&first), "", &second) &&
                strcmp(buf_text(&first), buf_text(&second)) == 0);
    buf_free(&first);
    buf_free(&second);
    return 0;
}
