#include "falcon/exec/runner.h"

#include <stdlib.h>

#include "falcon/proto/diagnostic.h"

void runner_report_unstarted(const struct runner *runner, struct execution *execution, int exit,
                             const char *why)
{
    char *line = diagnostic_line(why);
    execution_end(runner->sessions, clock_now(), execution,
                  &(struct message){
                      .cause = CAUSE_NOT_STARTED, .exit = (uint64_t)exit, .data = span_of(line)});
    free(line);
}
