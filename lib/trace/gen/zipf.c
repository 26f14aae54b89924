/* Hoermann and Derflinger's rejection-inversion. A point is drawn from the area under x^-skew. The
 * curve is convex, so the strip around each k has at least the area k^-skew, and a point that falls
 * into that much of it is accepted. The first strip is cut to size, so few points are lost. */
#include "trace/gen/zipf.h"

#include <math.h>

/* Returns the area under the curve from 1 to `x`. */
static double area_to(double skew, double x)
{
    return skew == 1 ? log(x) : expm1((1 - skew) * log(x)) / (1 - skew);
}

static double end_of_area(double skew, double area)
{
    return exp(skew == 1 ? area : log1p((1 - skew) * area) / (1 - skew));
}

struct zipf zipf_make(uint64_t count, double skew)
{
    double first_end = area_to(skew, 1.5);
    return (struct zipf){(double)count, skew, first_end - 1, first_end,
                         area_to(skew, (double)count + 0.5)};
}

uint64_t zipf_draw(const struct zipf *zipf, struct random *random)
{
    if (zipf->skew == 0)
        return (uint64_t)fmin(1 + random_unit(random) * zipf->count, zipf->count);
    for (;;) {
        double area = zipf->low + random_unit(random) * (zipf->high - zipf->low);
        if (area <= zipf->first_end)
            return 1;
        double x = end_of_area(zipf->skew, area);
        double k = fmin(floor(x + 0.5), zipf->count);
        /* The curve falls, so the right half of a strip is always within the accepted part. */
        if (x >= k || area >= area_to(zipf->skew, k + 0.5) - pow(k, -zipf->skew))
            return (uint64_t)k;
    }
}
