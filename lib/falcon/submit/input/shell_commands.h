/* Finds the words of a shell script that can name a command or assign to a variable. */
#pragma once

#include "falcon/submit/input/shell_text.h"

/* Sets `leads` at the start of each such word. Where it is unsure, it sets too many. */
void shell_commands_mark(struct shell_text *text);

/* Returns whether the word at `at` may be such a word. In a doubtful text, any quoted word may. */
bool shell_commands_lead(const struct shell_text *text, size_t at);
