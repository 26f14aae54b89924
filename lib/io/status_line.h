/* Shows the progress of long work on one line of stderr, if that is a terminal. Programs pass
 * status_line_show() to the library as its progress_reporter. */
#pragma once

#include "base/progress.h"

/* It is cheap enough to call often. The line stays until status_line_clear(). */
progress_reporter status_line_show;
void status_line_clear(void);
