#include "graph/solver.h"

#include <glpk.h>
#include <string.h>

#include "base/fatal.h"
#include "base/mem.h"

enum { INIT_NO_MEMORY = 2 };

/* GLPK turns its output back on for an error, whose first line is the cause. */
static int exit_on_error(void *context, const char *text)
{
    if (glp_at_error())
        fatal_exit("GLPK cannot go on: %.*s", (int)strcspn(text, "\n"), text);
    return 1; /* print nothing */
}

void solver_prepare(void)
{
    if (glp_init_env() == INIT_NO_MEMORY)
        mem_check(NULL);
    glp_term_out(GLP_OFF);
    glp_term_hook(exit_on_error, NULL);
}
