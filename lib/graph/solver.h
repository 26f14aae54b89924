/* What every use of GLPK needs first. */
#pragma once

/* Silences GLPK. Where it cannot go on, as for lack of memory, it would explain on stdout and
 * abort. It then ends the program as mem_check() does. */
void solver_prepare(void);
