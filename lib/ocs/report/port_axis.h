/* An axis of a picture that is labelled with the names of ports. */
#pragma once

#include <stdint.h>

#include "plot/tiles.h"

struct port_axis {
    char *const *labels; /* indexed from port 0, or NULL */
    uint32_t first;
    uint32_t count;
};

/* A name that is wider than this many pixels loses its middle. */
enum { PORT_AXIS_NAME_ROOM = 150 };

/* Returns the port's label, or else its number. The caller frees it. */
char *port_axis_name(char *const *labels, uint32_t port);

/* Returns the room that the names and a heading take beside a box. */
double port_axis_margin(struct port_axis ports);

/* These draw as many names as fit to the left of the box, and a heading to the left of those. */
void port_axis_draw_names(struct buf *out, struct port_axis ports, struct tiles_box box);
void port_axis_draw_heading(struct buf *out, struct port_axis ports, const char *heading,
                            struct tiles_box box);

/* Draws both above the box. */
void port_axis_draw_columns(struct buf *out, struct port_axis ports, const char *heading,
                            struct tiles_box box);

/* A heat map has at most 128 rows. These return how many ports share a row, and the rows. */
uint32_t port_axis_per_cell(uint32_t count);
uint32_t port_axis_cells(uint32_t count);
