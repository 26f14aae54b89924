/* A set of nodes that have room, to be searched outward from a task's data. */
#pragma once

#include "sim/frame.h"

#define VACANCIES_NONE UINT32_MAX

struct vacancies;

/* It is empty at first. */
struct vacancies *vacancies_create(const struct sim *sim);
void vacancies_destroy(struct vacancies *vacancies);

/* A node that is vacant goes to the back, so that work is spread. */
void vacancies_set(struct vacancies *vacancies, uint32_t node, bool is_vacant);
bool vacancies_has(const struct vacancies *vacancies, uint32_t node);
uint32_t vacancies_count(const struct vacancies *vacancies);

/* Writes out all of them, from the front. */
void vacancies_list(const struct vacancies *vacancies, uint32_t *nodes);

/* One that the task fits now, as near its data as can be and within `reach`; or VACANCIES_NONE. Of
 * those that have the data, it is the one with the most free slots. */
uint32_t vacancies_find(const struct vacancies *vacancies, const struct task *task,
                        enum distance reach);
