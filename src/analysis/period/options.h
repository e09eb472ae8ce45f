/* options.h: which I/O the period search examines, how it is sampled, and by which method. */
#ifndef IOTIDE_ANALYSIS_PERIOD_OPTIONS_H
#define IOTIDE_ANALYSIS_PERIOD_OPTIONS_H

#include "analysis/period/signal.h"
#include "model/usage.h"

/* All but the first are FTIO's. */
enum iotide_period_method {
    IOTIDE_METHOD_BURSTS,
    IOTIDE_METHOD_DFT,
    IOTIDE_METHOD_WAVE_DISC,
    IOTIDE_METHOD_WAVE_CONT,
    IOTIDE_METHOD_STFT,
};

enum iotide_outlier_method {
    IOTIDE_OUTLIER_ZSCORE,
    IOTIDE_OUTLIER_DBSCAN,
    IOTIDE_OUTLIER_FOREST,
    IOTIDE_OUTLIER_LOF,
    IOTIDE_OUTLIER_PEAK,
};

enum iotide_periodicity_measure {
    IOTIDE_MEASURE_NONE,
    IOTIDE_MEASURE_RPDE,
    IOTIDE_MEASURE_FLATNESS,
    IOTIDE_MEASURE_CORRELATION,
    IOTIDE_MEASURE_EACH_PERIOD,
};

enum iotide_filter_kind {
    IOTIDE_FILTER_NONE,
    IOTIDE_FILTER_LOWPASS,
    IOTIDE_FILTER_HIGHPASS,
    IOTIDE_FILTER_BANDPASS,
};

struct iotide_pass_band {
    enum iotide_filter_kind kind;
    double cutoff_hz[2]; /* the second is for a band */
    int order;
};

enum { IOTIDE_MOST_RECONSTRUCTIONS = 8, IOTIDE_MOST_WAVES = 1000 };

struct iotide_period_options {
    /* Which operations count. */
    struct iotide_span window;
    int64_t rank_limit;      /* only ranks below this; 0 for all */
    enum iotide_layer layer; /* IOTIDE_LAYER_COUNT: every byte once */
    bool layer_is_optional;  /* if the job lacks the layer, take every byte once */
    bool wanted[IOTIDE_DIRECTION_COUNT];
    bool reads_if_no_writes; /* examine reads, even if not wanted, when nothing was written */
    bool timelines_only;     /* leave the trace unread */

    /* How they are sampled. */
    bool at_instants;   /* read the bandwidth at instants, in place of summing bytes into bins */
    double sampling_hz; /* 0: chosen to suit the signal */
    size_t most_samples;
    struct iotide_pass_band filter;

    /* How the period is found. */
    bool skips_steady_io; /* skip the search if no bin is half the mean away from the mean */
    enum iotide_period_method method;
    enum iotide_outlier_method outlier;
    double tolerance;
    uint64_t seed;
    const char *wavelet; /* NULL: the transform's usual one */
    double stft_window;  /* 0: chosen to suit the signal */
    int level;           /* wavelet levels or octaves; 0: chosen to suit the signal */
    bool stft_window_in_seconds;
    bool amplitudes; /* in place of power */
    bool autocorrelation;

    /* Extra results. */
    bool fit_waves, warping, cepstrum, burst_width, list_bursts;
    enum iotide_periodicity_measure measure;
    double burst_energy;
    size_t wave_count;
    size_t reconstructions[IOTIDE_MOST_RECONSTRUCTIONS],
        reconstruction_count; /* waves in each reconstruction */
};

/* Reads and writes, all the time, and iotide's own detector. */
struct iotide_period_options iotide_period_defaults(void);

static inline bool iotide_wants_waves(const struct iotide_period_options *options)
{
    return options->wave_count || options->fit_waves || options->warping ||
           options->reconstruction_count;
}

/* The words that flags and JSON use, by the enumerations above. Each list ends with NULL. */
extern const char *const iotide_direction_names[];
extern const char *const iotide_method_names[];
extern const char *const iotide_outlier_names[];
extern const char *const iotide_measure_names[];
extern const char *const iotide_filter_names[];

#endif
