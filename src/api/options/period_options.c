/* period_options.c: converts the rows of IOTIDE_OPTIONS_PERIOD to a struct
 * iotide_period_options. Each read_ function returns false after it has reported a usage error. */
#include "api/options/period_options.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { FTIO_SAMPLING_HZ = 10, BYTES_A_SAMPLE = 120, USUAL_REDRAWING = 10 };

/* Ignores letter case and punctuation, in which FTIO's releases differ. */
static bool same_word(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, "-_ ");
        b += strspn(b, "-_ ");
        if (tolower((unsigned char)*a) != tolower((unsigned char)*b))
            return false;
        if (!*a)
            return true;
    }
}

static bool read_choice(const struct iotide_arguments *arguments, const char *name,
                        const char *const *choices, const char *wanted, int *index)
{
    static const char *const SYNONYMS[][2] = {{"isolation_forest", "forest"},
                                              {"peaks", "peak"},
                                              {"find_peaks", "peak"},
                                              {"dwt", "wave_disc"},
                                              {"cwt", "wave_cont"}};
    const char *text = iotide_value(arguments, name);
    if (!text)
        return true;
    for (size_t i = 0; i < IOTIDE_COUNT_OF(SYNONYMS); i++)
        if (same_word(text, SYNONYMS[i][0]))
            text = SYNONYMS[i][1];
    for (int i = 0; choices[i]; i++) {
        if (same_word(text, choices[i])) {
            *index = i;
            return true;
        }
    }
    return iotide_reject_value(arguments, name, wanted);
}

static bool read_share(const struct iotide_arguments *arguments, const char *name, double *share)
{
    return iotide_value_double(arguments, name, share) &&
           ((*share > 0 && *share <= 1) ||
            iotide_reject_value(arguments, name, "a share above 0, up to 1"));
}

static bool is_auto(const struct iotide_arguments *arguments, const char *name)
{
    const char *text = iotide_value(arguments, name);
    return text && strcasecmp(text, "auto") == 0;
}

static bool read_mode(const struct iotide_arguments *arguments,
                      struct iotide_period_options *options)
{
    const char *mode = iotide_value(arguments, "mode");
    if (!mode)
        return true;
    bool both = same_word(mode, "both") || same_word(mode, "all");
    bool writes = strcasestr(mode, "write") || same_word(mode, "w");
    bool reads = strcasestr(mode, "read") || same_word(mode, "r");
    if (!both && !writes && !reads)
        return iotide_reject_value(arguments, "mode",
                                   "write, read, both, or a TMIO mode such as write_async");
    options->wanted[IOTIDE_WRITING] = both || writes;
    options->wanted[IOTIDE_READING] = both || reads;
    options->reads_if_no_writes = false;
    return true;
}

static bool read_layer(const struct iotide_arguments *arguments, enum iotide_layer *layer)
{
    const char *name = iotide_value(arguments, "layer");
    if (!name)
        return true;
    if (strncasecmp(name, "DXT_", 4) == 0)
        name += 4;
    for (*layer = 0; *layer < IOTIDE_LAYER_COUNT; ++*layer)
        if (same_word(name, iotide_layer_name(*layer)))
            return true;
    return iotide_reject_value(arguments, "layer",
                               "a layer such as POSIX, STDIO, MPI-IO or DXT_POSIX");
}

static bool read_selection(const struct iotide_arguments *arguments,
                           struct iotide_period_options *options)
{
    options->timelines_only = iotide_flag(arguments, "timelines");
    if (!read_mode(arguments, options) || !read_layer(arguments, &options->layer) ||
        !iotide_value_int(arguments, "limit", -1, INT64_MAX, &options->rank_limit) ||
        !iotide_value_seconds(arguments, "since", &options->window.start_s) ||
        !iotide_value_seconds(arguments, "until", &options->window.end_s))
        return false;
    if (options->rank_limit < 0)
        options->rank_limit = 0;
    return options->window.start_s < options->window.end_s ||
           iotide_reject_value(arguments, "until", "a time after that of --since");
}

/* Returns how many numbers the option was given; only the first `most` are stored. */
static size_t read_numbers(const struct iotide_arguments *arguments, const char *name,
                           double *numbers, size_t most)
{
    size_t count = 0;
    const char *text;
    for (size_t at = 0; (text = iotide_next_value(arguments, name, &at)); count++) {
        char *end;
        double number = strtod(text, &end);
        if (count < most)
            numbers[count] = *end || !isfinite(number) ? 0 : number;
    }
    return count;
}

static bool read_filter(const struct iotide_arguments *arguments, struct iotide_pass_band *filter)
{
    int kind = IOTIDE_FILTER_NONE;
    int64_t order = filter->order;
    if (!read_choice(arguments, "filter-type", iotide_filter_names, "lowpass, highpass or bandpass",
                     &kind) ||
        !iotide_value_int(arguments, "filter-order", 1, 32, &order))
        return false;
    *filter = (struct iotide_pass_band){.kind = kind, .order = (int)order};
    const double *cutoff = filter->cutoff_hz;
    size_t count = read_numbers(arguments, "filter-cutoff", filter->cutoff_hz, 2);
    if (kind == IOTIDE_FILTER_NONE       ? count == 0
        : kind == IOTIDE_FILTER_BANDPASS ? count == 2 && cutoff[0] > 0 && cutoff[1] > cutoff[0]
                                         : count == 1 && cutoff[0] > 0)
        return true;
    return iotide_reject(arguments, "a filter needs --filter-type and --filter-cutoff with "
                                    "one frequency, or two rising ones for bandpass");
}

static bool read_stft_window(const struct iotide_arguments *arguments,
                             struct iotide_period_options *options)
{
    const char *text = iotide_value(arguments, "stft-window");
    if (!text || is_auto(arguments, "stft-window"))
        return true;
    char *end;
    options->stft_window = strtod(text, &end);
    options->stft_window_in_seconds = strcmp(end, "s") == 0;
    return (end != text && (!*end || options->stft_window_in_seconds) &&
            isfinite(options->stft_window) && options->stft_window >= 0) ||
           iotide_reject_value(arguments, "stft-window",
                               "a number of samples, or of seconds as in 20s");
}

static bool read_method(const struct iotide_arguments *arguments,
                        struct iotide_period_options *options)
{
    /* In early FTIO, -p with no value was the opposite of -np. */
    options->amplitudes = iotide_value(arguments, "periodicity-detection")
                              ? iotide_flag(arguments, "no-psd")
                              : iotide_flag_unless(arguments, "no-psd", "periodicity-detection");
    options->autocorrelation = iotide_flag(arguments, "autocorrelation");
    options->wavelet = iotide_value(arguments, "wavelet");
    bool implies_dft = options->amplitudes || options->autocorrelation ||
                       iotide_flag(arguments, "outlier") || iotide_flag(arguments, "tol") ||
                       iotide_flag(arguments, "filter-type");
    int method = implies_dft ? IOTIDE_METHOD_DFT : (int)options->method;
    int outlier = options->outlier;
    int64_t seed = (int64_t)options->seed, level = 0;
    if (!read_choice(arguments, "transformation", iotide_method_names,
                     "bursts, dft, wave_disc, wave_cont or stft", &method) ||
        !read_choice(arguments, "outlier", iotide_outlier_names,
                     "z-score, dbscan, forest, lof or peak", &outlier) ||
        !read_share(arguments, "tol", &options->tolerance) ||
        !iotide_value_int(arguments, "seed", 0, INT64_MAX, &seed) ||
        !(is_auto(arguments, "level") || iotide_value_int(arguments, "level", 0, 4096, &level)))
        return false;
    if (implies_dft && method == IOTIDE_METHOD_BURSTS)
        return iotide_reject_value(arguments, "transformation",
                                   "one of FTIO's methods if -o, -t, -np, -c or a filter is given");
    options->method = method;
    options->outlier = outlier;
    options->seed = (uint64_t)seed;
    options->level = (int)level;
    return read_stft_window(arguments, options) && read_filter(arguments, &options->filter);
}

static bool read_sampling(const struct iotide_arguments *arguments,
                          struct iotide_period_options *options)
{
    static const char *const WAYS[] = {"bins", "instants", NULL};
    double gigabytes = 0.5;
    if (is_auto(arguments, "freq"))
        options->sampling_hz = -1;
    else if (!iotide_value_double(arguments, "freq", &options->sampling_hz))
        return false;
    if (options->sampling_hz == -1)
        options->sampling_hz = 0;
    else if (iotide_flag(arguments, "freq") && options->sampling_hz < 1e-12)
        return iotide_reject_value(arguments, "freq", "a rate above 0, or auto");
    int at_instants = options->sampling_hz > 0 && options->method == IOTIDE_METHOD_DFT &&
                      options->outlier == IOTIDE_OUTLIER_ZSCORE;
    if (!read_choice(arguments, "sampling", WAYS, "bins or instants", &at_instants) ||
        !iotide_value_double(arguments, "memory-limit", &gigabytes))
        return false;
    if (gigabytes < 1e-4)
        return iotide_reject_value(arguments, "memory-limit", "gigabytes, from 0.0001 up");
    if (at_instants && options->method == IOTIDE_METHOD_BURSTS)
        return iotide_reject_value(arguments, "sampling",
                                   "only bins, unless one of FTIO's methods is chosen");
    options->at_instants = at_instants;
    options->most_samples = (size_t)fmin(gigabytes * 1e9 / BYTES_A_SAMPLE, 1 << 27);
    return true;
}

static bool read_redrawings(const struct iotide_arguments *arguments,
                            struct iotide_period_options *options)
{
    double counts[IOTIDE_MOST_RECONSTRUCTIONS] = {USUAL_REDRAWING};
    if (!iotide_flag_unless(arguments, "reconstruction", "no-reconstruction"))
        return true;
    size_t count = read_numbers(arguments, "reconstruction", counts, IOTIDE_MOST_RECONSTRUCTIONS);
    if (count == 0)
        count = 1;
    for (size_t i = 0; i < count; i++) {
        if (count > IOTIDE_MOST_RECONSTRUCTIONS || counts[i] < 1 || counts[i] > IOTIDE_MOST_WAVES ||
            counts[i] != floor(counts[i]))
            return iotide_reject(arguments,
                                 "--reconstruction takes up to %d whole numbers from 1 to %d",
                                 IOTIDE_MOST_RECONSTRUCTIONS, IOTIDE_MOST_WAVES);
        options->reconstructions[options->reconstruction_count++] = (size_t)counts[i];
    }
    return true;
}

static bool read_extras(const struct iotide_arguments *arguments,
                        struct iotide_period_options *options)
{
    int64_t wave_count = 0;
    int measure = IOTIDE_MEASURE_NONE;
    options->fit_waves = iotide_flag(arguments, "fourier-fit");
    options->warping = iotide_flag_unless(arguments, "dtw", "no-dtw");
    options->cepstrum = iotide_flag(arguments, "cepstrum");
    options->burst_width = iotide_flag(arguments, "burst-width");
    if (!iotide_value_int(arguments, "n-freq", 0, IOTIDE_MOST_WAVES, &wave_count) ||
        !read_choice(arguments, "periodicity-detection", iotide_measure_names,
                     "rpde, sf, corr or ind", &measure))
        return false;
    options->wave_count = (size_t)wave_count;
    options->measure = measure;
    return read_share(arguments, "burst-energy-fraction", &options->burst_energy) &&
           read_redrawings(arguments, options);
}

bool iotide_period_options_read(const struct iotide_arguments *arguments, bool as_ftio,
                                struct iotide_period_options *options)
{
    *options = iotide_period_defaults();
    if (as_ftio) {
        options->wanted[IOTIDE_READING] = false;
        options->reads_if_no_writes = true;
        options->layer = IOTIDE_LAYER_MPIIO;
        options->layer_is_optional = true;
        options->sampling_hz = FTIO_SAMPLING_HZ;
        options->method = IOTIDE_METHOD_DFT;
    }
    return read_selection(arguments, options) && read_method(arguments, options) &&
           read_sampling(arguments, options) && read_extras(arguments, options);
}

bool iotide_period_inputs_read(const struct iotide_arguments *arguments, bool as_ftio,
                               struct iotide_load_options *options)
{
    if (!iotide_input_options_read(arguments, options))
        return false;
    if (as_ftio && !iotide_flag(arguments, "mode"))
        options->calls = IOTIDE_CALLS_SYNC;
    return true;
}
