#include "ocs/report/port_axis.h"

#include <math.h>
#include <stdio.h>

#include "base/mem.h"
#include "plot/svg.h"

enum { NAME_HEIGHT = 13, HEADING_ROOM = 30, GAP = 6 }; /* in pixels */

char *port_axis_name(char *const *labels, uint32_t port)
{
    return labels ? mem_strdup(labels[port]) : mem_printf("%u", port);
}

static double widest_name(struct port_axis ports)
{
    double widest = 0;
    for (uint32_t i = 0; i < ports.count; i++) {
        AUTO_FREE char *name = port_axis_name(ports.labels, ports.first + i);
        widest = fmax(widest, svg_text_width(name));
    }
    return ceil(fmin(widest, PORT_AXIS_NAME_ROOM));
}

double port_axis_margin(struct port_axis ports)
{
    return widest_name(ports) + HEADING_ROOM;
}

/* Names that would crowd each other are thinned to every second, fourth and so on. */
static uint32_t stride_for(struct port_axis ports, double length)
{
    double wanted = length / ports.count >= NAME_HEIGHT ? NAME_HEIGHT : 1.5 * NAME_HEIGHT;
    uint32_t stride = 1;
    while (stride < ports.count && stride * length / ports.count < wanted)
        stride *= 2;
    return stride;
}

static void draw_name(struct buf *out, struct port_axis ports, uint32_t index, double x, double y,
                      const char *attributes)
{
    AUTO_FREE char *name = port_axis_name(ports.labels, ports.first + index);
    svg_fitted_text(out, x, y, PORT_AXIS_NAME_ROOM, attributes, name);
}

void port_axis_draw_names(struct buf *out, struct port_axis ports, struct tiles_box box)
{
    uint32_t stride = stride_for(ports, box.height);
    for (uint32_t i = 0; i < ports.count; i += stride)
        draw_name(out, ports, i, box.left - GAP, box.top + (i + 0.5) * box.height / ports.count + 4,
                  "text-anchor=\"end\"");
}

void port_axis_draw_heading(struct buf *out, struct port_axis ports, const char *heading,
                            struct tiles_box box)
{
    svg_upright_text(out, box.left - port_axis_margin(ports) + 12, box.top + box.height / 2, "",
                     heading);
}

void port_axis_draw_columns(struct buf *out, struct port_axis ports, const char *heading,
                            struct tiles_box box)
{
    uint32_t stride = stride_for(ports, box.width);
    bool lies_flat = widest_name(ports) + GAP <= stride * box.width / ports.count;
    double y = box.top - GAP;
    for (uint32_t i = 0; i < ports.count; i += stride) {
        double x = box.left + (i + 0.5) * box.width / ports.count;
        char turned[64];
        snprintf(turned, sizeof turned, "transform=\"rotate(-90 %.1f %.1f)\"", x + 4, y);
        draw_name(out, ports, i, lies_flat ? x : x + 4, y,
                  lies_flat ? "text-anchor=\"middle\"" : turned);
    }
    svg_text(out, box.left + box.width / 2, y - 10 - (lies_flat ? 10 : widest_name(ports)),
             "text-anchor=\"middle\"", "%s", heading);
}

uint32_t port_axis_per_cell(uint32_t count)
{
    return count ? (count + 127) / 128 : 1;
}

uint32_t port_axis_cells(uint32_t count)
{
    return (count + port_axis_per_cell(count) - 1) / port_axis_per_cell(count);
}
