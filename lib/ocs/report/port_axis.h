/* Ports along the side of a picture. Each function appends SVG to `out`. */
#pragma once

#include "plot/tiles.h"

struct port_axis {
    char *const *labels; /* from port 0; or NULL */
    uint32_t first;
    uint32_t count;
};

/* A wider name loses its middle. */
enum { PORT_AXIS_NAME_ROOM = 150 };

/* Its label, or else its number. The caller frees it. */
char *port_axis_name(char *const *labels, uint32_t port);

/* The room that their names and a heading take beside a box. */
double port_axis_margin(struct port_axis ports);

/* Each names as many as fit: to the left of the box, or above it. */
void port_axis_draw_rows(struct buf *out, struct port_axis ports, const char *heading,
                         struct tiles_box box);
void port_axis_draw_columns(struct buf *out, struct port_axis ports, const char *heading,
                            struct tiles_box box);

/* A heat map has at most 128 rows. This is how many ports then share one. */
static inline uint32_t port_axis_per_cell(uint32_t count)
{
    return count ? (count + 127) / 128 : 1;
}

static inline uint32_t port_axis_cells(uint32_t count)
{
    return (count + port_axis_per_cell(count) - 1) / port_axis_per_cell(count);
}
