/* An axis of a picture that is labelled with the names of ports. It is drawn as SVG elements. */
#pragma once

#include "plot/tiles.h"

struct port_axis {
    char *const *labels; /* indexed from port 0, or NULL */
    uint32_t first;
    uint32_t count;
};

/* The width of a name. A longer one loses its middle. */
enum { PORT_AXIS_NAME_ROOM = 150 };

/* Returns the port's label, or else its number. The caller frees it. */
char *port_axis_name(char *const *labels, uint32_t port);

/* Returns the room that the names and a heading take beside a box. */
double port_axis_margin(struct port_axis ports);

/* These draw as many names as fit, to the left of the box or above it. */
void port_axis_draw_rows(struct buf *out, struct port_axis ports, const char *heading,
                         struct tiles_box box);
void port_axis_draw_columns(struct buf *out, struct port_axis ports, const char *heading,
                            struct tiles_box box);

/* Returns how many ports share a row of a heat map, which has at most 128 rows. */
static inline uint32_t port_axis_per_cell(uint32_t count)
{
    return count ? (count + 127) / 128 : 1;
}

static inline uint32_t port_axis_cells(uint32_t count)
{
    return (count + port_axis_per_cell(count) - 1) / port_axis_per_cell(count);
}
