/* Sets up GLPK, the library that lp.c solves its problems with. */
#pragma once

/* Call this before using GLPK. It silences GLPK, and makes its fatal errors, such as lack of
 * memory, end the program through fatal_exit(). GLPK itself would print to stdout and abort. */
void solver_prepare(void);
