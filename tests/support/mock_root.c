#include "support/mock_root.h"

#include <ftw.h>
#include <libgen.h>
#include <stdio.h>
#include <unistd.h>

#include "io/file.h"
#include "support/test.h"

static char **original; /* cmocka reads from it how to report */

int mock_root_enter(void **state)
{
    original = environ;
    char *directory = mem_strdup("/tmp/falcon-root.XXXXXX");
    *state = directory;
    return mkdtemp(directory) ? chdir(directory) | clearenv() : -1;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    return remove(path);
}

int mock_root_leave(void **state)
{
    int result = chdir("/") | nftw(*state, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    free(*state);
    clearenv();
    environ = original;
    return result;
}

void mock_root_put(const char *path, const char *text)
{
    struct error error;
    AUTO_FREE char *copy = mem_strdup(path);
    assert_true(file_make_directory(dirname(copy), 0700, &error));
    assert_true(file_store(path, span_of(text), FILE_REPLACE, &error));
}

void mock_root_set_environment(const char *settings)
{
    clearenv();
    for (struct span rest = span_of(settings), setting; span_split(&rest, ' ', &setting);) {
        AUTO_FREE char *name = mem_strndup(setting.data, setting.size);
        size_t equals = span_find(setting, '=');
        name[equals] = '\0';
        setenv(name, name + equals + 1, true);
    }
}
