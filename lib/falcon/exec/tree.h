/* Signals a task's process tree: its process group, every process that has the task's stdout or
 * stderr as its own, and their descendants. A signal to the group alone would miss a program such
 * as timeout(1), which makes a group of its own. Only a daemon, which has left all three, is
 * spared. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

struct tree_root {
    pid_t group;
    ino_t pipes[2];
};

/* Set `root`, and start the rest from {0}. */
struct tree {
    struct tree_root root;
    struct tree_member *outsiders; /* members outside the group, which may be orphaned later */
    size_t outsider_count;
};

void tree_free(struct tree *tree);
void tree_signal(struct tree *tree, int signal_number);

/* Returns whether any process that was signalled is left. */
bool tree_lives(const struct tree *tree);
