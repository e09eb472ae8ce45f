/* options.c: the default options of the period search, and the names of their values. */
#include "analysis/period/options.h"

#include <math.h>

const char *const iotide_direction_names[] = {"read", "write", NULL};
const char *const iotide_method_names[] = {"bursts", "dft", "wave_disc", "wave_cont", "stft", NULL};
const char *const iotide_outlier_names[] = {"z-score", "dbscan", "forest", "lof", "peak", NULL};
const char *const iotide_measure_names[] = {"none", "rpde", "sf", "corr", "ind", NULL};
const char *const iotide_filter_names[] = {"none", "lowpass", "highpass", "bandpass", NULL};

struct iotide_period_options iotide_period_defaults(void)
{
    return (struct iotide_period_options){
        .wanted = {true, true},
        .layer = IOTIDE_LAYER_COUNT,
        .window = {-INFINITY, INFINITY},
        .most_samples = 1 << 22,
        .filter = {.order = 4},
        .tolerance = 0.8,
        .seed = 1,
        .burst_energy = 0.95,
    };
}
