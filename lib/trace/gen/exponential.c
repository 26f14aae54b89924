#include "trace/gen/exponential.h"

#include <math.h>

enum { LAYERS = 256 };

/* Where the tail must start for the last layer to end at the top of the curve. */
static const double tail_start = 7.69711747013104972;

/* The width and height of each layer's bottom edge. The first is wider by the tail's area. */
static double widths[LAYERS + 1];
static double heights[LAYERS + 1];

__attribute__((constructor)) static void build_ziggurat(void)
{
    widths[0] = tail_start + 1;
    widths[1] = tail_start;
    heights[1] = exp(-tail_start);
    double area = widths[0] * heights[1];
    for (int layer = 1; layer < LAYERS - 1; layer++) {
        heights[layer + 1] = heights[layer] + area / widths[layer];
        widths[layer + 1] = -log(heights[layer + 1]);
    }
    heights[LAYERS] = 1;
}

double exponential_draw(struct random *random)
{
    for (;;) {
        uint64_t bits = random_next(random);
        unsigned layer = bits % LAYERS;
        double x = (double)(int64_t)(bits >> 11 | 1) * 0x1p-53 * widths[layer];
        if (x < widths[layer + 1])
            return x;
        double unit = random_unit(random);
        if (!layer)
            return tail_start - log(unit);
        if (heights[layer] + unit * (heights[layer + 1] - heights[layer]) < exp(-x))
            return x;
    }
}
