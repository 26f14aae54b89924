/* The files of a cgroup of version 2. `group` is its directory. */
#pragma once

#include <sys/types.h>

#include "base/buf.h"

/* Returns a file's contents, or an empty string if it cannot be read. The caller frees it. */
char *cgroup_files_read(const char *group, const char *name);

/* Returns the number after `key` in a file of KEY VALUE lines, or 0. */
uint64_t cgroup_files_value(const char *text, const char *key);

/* Returns whether a file such as cgroup.controllers lists the memory controller. */
bool cgroup_files_list_memory(const char *group, const char *name);

/* These return false with errno set. */
bool cgroup_files_write(const char *group, const char *name, const char *text);
bool cgroup_files_write_number(const char *group, const char *name, uint64_t number);

/* Returns the group's own processes, in an array that the caller frees. One in another namespace
 * of process ids is listed as 0. */
pid_t *cgroup_files_processes(const char *group, size_t *count);

/* Kills all processes in the group and below it, and removes those groups. Returns false if the
 * group is left, as it is until the processes have exited. */
bool cgroup_files_remove(const char *group);
