/* Signals a task's process tree: its process group, every process that has the task's stdout or
 * stderr as its own, and their descendants. A signal to the group alone would miss a program such
 * as timeout(1), which makes a group of its own. Only a daemon, which has left all three, is
 * spared. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

struct process_tree_root {
    pid_t group;
    ino_t pipes[2];
};

/* Set `root`, and start the rest from {0}. */
struct process_tree {
    struct process_tree_root root;
    struct process_tree_member
        *outsiders; /* members outside the group, which may be orphaned later */
    size_t outsider_count;
};

struct process_tree_usage {
    uint64_t cpu_ns;        /* of the live processes, and of those that they have waited for */
    uint64_t max_rss_bytes; /* the highest peak of a live one */
};

void process_tree_free(struct process_tree *tree);
void process_tree_signal(struct process_tree *tree, int signal_number);

struct process_tree_usage process_tree_measure(const struct process_tree *tree);

/* Returns whether a process is `ancestor` or descends from it, or has ended. */
bool process_tree_descends(pid_t pid, pid_t ancestor);

/* Returns whether any process that was signalled is left. */
bool process_tree_lives(const struct process_tree *tree);
