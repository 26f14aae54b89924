/* All the processes of a task: its group, whatever has its stdout or stderr as its own, and their
 * descendants. A process such as timeout(1) makes a group of its own, and would be missed by a
 * signal to the task's. Only one that has left all three behind, as a daemon does, is let be. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

struct tree_root {
    pid_t group;
    ino_t pipes[2];
};

/* Start from the root alone. */
struct tree {
    struct tree_root root;
    struct tree_member *outsiders; /* those outside the group, which may lose their parents later */
    size_t outsider_count;
};

void tree_free(struct tree *tree);
void tree_signal(struct tree *tree, int signal_number);

/* Whether any of what was signalled is left. */
bool tree_lives(const struct tree *tree);
