/* A directory that stands for a machine's /dev, /proc and /sys, and an environment to go with it.
 */
#pragma once

/* Runs a test in a new directory, with no environment. */
#define IN_MOCK_ROOT(test) cmocka_unit_test_setup_teardown(test, mock_root_enter, mock_root_leave)

int mock_root_enter(void **state);
int mock_root_leave(void **state);

/* Makes a file, and the directories that lead to it. */
void mock_root_put(const char *path, const char *text);

/* Replaces the environment by NAME=VALUE settings, with blanks between them. */
void mock_root_set_environment(const char *settings);
