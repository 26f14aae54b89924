/* Draws efficiency against task length as SVG. Each line of stdin has four fields with tabs between
 * them: a panel, a series, a length in microseconds and an efficiency. A panel's lines are
 * adjacent.
 *
 *   efficiency_chart TITLE */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/program.h"
#include "plot/curves.h"

static void add_panel(struct curves *curves, const char *title)
{
    curves_add_panel(
        curves, &(struct curves_panel){.title = title,
                                       .x = {"length of a task", UNIT_SECONDS, AXIS_LOG},
                                       .y = {"rate, to a bare loop's", UNIT_SHARE, AXIS_LINEAR}});
}

int main(int argc, char **argv)
{
    program_start("efficiency_chart");
    struct curves *curves = curves_create(argc > 1 ? argv[1] : NULL);
    char panel[100];
    char current[sizeof panel] = "";
    char series[100];
    char length[32];
    char share[32];
    while (scanf(" %99[^\t]\t%99[^\t]\t%31s %31s", panel, series, length, share) == 4) {
        if (strcmp(panel, current) != 0)
            add_panel(curves, panel);
        memcpy(current, panel, sizeof panel);
        curves_add_point(
            curves, series,
            (struct curves_point){.x = strtod(length, NULL) / 1e6, .y = strtod(share, NULL)});
    }
    struct buf svg = {0};
    if (!curves_finish(curves, 0, &svg) || !feof(stdin)) {
        program_warn("expected lines of a panel, a series, a length and an efficiency");
        return STATUS_BAD_INPUT;
    }
    fputs(buf_text(&svg), stdout);
    buf_free(&svg);
    return program_finish(STATUS_DONE);
}
