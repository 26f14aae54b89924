/* Looks in /proc for what a silent worker is waiting for. One that has not flushed its answer waits
 * for its next task, which is never going to come. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

enum stall {
    STALL_NONE,     /* it is at work, sleeps for a set time, or waits for another program */
    STALL_POSSIBLE, /* it waits for input, and perhaps for something else; or /proc does not say */
    STALL_CERTAIN,  /* it reads its stdin, and its other threads and children wait for each other */
};

/* Judges a process and its descendants. `input` is the inode of the pipe that is its stdin. */
enum stall stall_check(pid_t pid, ino_t input);

/* Returns whether the process is known to have one thread and no child. */
bool stall_is_one_thread(pid_t pid);
