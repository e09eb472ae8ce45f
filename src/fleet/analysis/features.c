/* features.c: computes the feature vector, and holds each feature's key, label and descriptions. */
#include "fleet/analysis/features.h"

#include <math.h>
#include <stdio.h>

/* clang-format off */
#define SIZE(verb, suffix, range) \
    {verb "_" suffix "_share", verb "s of " range, verb "s of " range, NULL}
#define SIZES(verb)                                                               \
    SIZE(verb, "0_100", "up to 100 B"),   SIZE(verb, "100_1k", "100 B to 1 KiB"), \
    SIZE(verb, "1k_10k", "1 to 10 KiB"),  SIZE(verb, "10k_100k", "10 to 100 KiB"), \
    SIZE(verb, "100k_1m", "100 KiB to 1 MiB"), SIZE(verb, "1m_4m", "1 to 4 MiB"), \
    SIZE(verb, "4m_10m", "4 to 10 MiB"),  SIZE(verb, "10m_100m", "10 to 100 MiB"), \
    SIZE(verb, "100m_1g", "100 MiB to 1 GiB"), SIZE(verb, "1g_plus", "over 1 GiB")

static const struct {
    const char *key, *label, *more, *less;
} FEATURES[] = {
    {"read_share", "bytes read", "more reading", "more writing"},
    {"unique_files_share", "unique files", "files of one process each", "shared files"},
    {"read_only_files_share", "read-only files", "files that are only read", NULL},
    {"write_only_files_share", "write-only files", "files that are only written", NULL},
    {"sequential_share", "sequential", "access in order", "random access"},
    {"consecutive_share", "consecutive", "access without gaps", "gaps between accesses"},
    {"misaligned_share", "misaligned", "misaligned access", "aligned access"},
    SIZES("read"),
    SIZES("write"),
    {"log_bytes", "bytes", "much data", "little data"},
    {"log_operations", "operations", "many operations", "few operations"},
    {"log_files", "files", "many files", "few files"},
    {"log_processes", "processes", "many processes", "few processes"},
    {"log_run_time", "run time", "long runs", "short runs"},
    {"log_opens", "opens", "many opens", "few opens"},
    {"log_seeks", "seeks", "many seeks", "few seeks"},
    {"log_stats", "stats", "many stats", "few stats"},
    {"log_syncs", "syncs", "many syncs", "few syncs"},
};
/* clang-format on */
_Static_assert(IOTIDE_COUNT_OF(FEATURES) == IOTIDE_FEATURE_COUNT, "a row a feature");

static float share(int64_t part, double total)
{
    return part > 0 && total > 0 ? (float)fmin((double)part / total, 1) : 0;
}

static float magnitude(double value)
{
    return value > 0 && isfinite(value) ? (float)log10(1 + value) : 0;
}

void iotide_features_of(const struct iotide_profile *profile, float *features)
{
    const int64_t *metrics = profile->usage.metrics, *counts = profile->counts;
    double bytes = (double)iotide_usage_bytes(&profile->usage), sized = 0,
           files = (double)counts[IOTIDE_PROFILE_FILES],
           placed = (double)counts[IOTIDE_PROFILE_POSITIONAL];
    features[IOTIDE_FEATURE_READ] = share(metrics[IOTIDE_BYTES_READ], bytes);
    features[IOTIDE_FEATURE_UNIQUE] = share(counts[IOTIDE_PROFILE_UNIQUE_FILES], files);
    features[IOTIDE_FEATURE_READ_ONLY] = share(counts[IOTIDE_PROFILE_READ_ONLY_FILES], files);
    features[IOTIDE_FEATURE_WRITE_ONLY] = share(counts[IOTIDE_PROFILE_WRITE_ONLY_FILES], files);
    features[IOTIDE_FEATURE_SEQUENTIAL] = share(counts[IOTIDE_PROFILE_SEQUENTIAL], placed);
    features[IOTIDE_FEATURE_CONSECUTIVE] = share(counts[IOTIDE_PROFILE_CONSECUTIVE], placed);
    features[IOTIDE_FEATURE_MISALIGNED] = share(counts[IOTIDE_PROFILE_MISALIGNED], placed);
    for (size_t direction = 0; direction < IOTIDE_DIRECTION_COUNT; direction++)
        for (size_t bin = 0; bin < IOTIDE_SIZE_BIN_COUNT; bin++)
            sized += fmax((double)profile->sizes[direction][bin], 0);
    for (size_t direction = 0, at = IOTIDE_FEATURE_SIZES; direction < IOTIDE_DIRECTION_COUNT;
         direction++)
        for (size_t bin = 0; bin < IOTIDE_SIZE_BIN_COUNT; bin++)
            features[at++] = share(profile->sizes[direction][bin], sized);
    features[IOTIDE_FEATURE_BYTES] = magnitude(bytes);
    features[IOTIDE_FEATURE_OPERATIONS] = magnitude((double)metrics[IOTIDE_OPERATIONS]);
    features[IOTIDE_FEATURE_FILES] = magnitude(files);
    features[IOTIDE_FEATURE_PROCESSES] = magnitude((double)counts[IOTIDE_PROFILE_PROCESSES]);
    features[IOTIDE_FEATURE_RUN_TIME] = magnitude(profile->wall_s);
    features[IOTIDE_FEATURE_OPENS] = magnitude((double)metrics[IOTIDE_OPENS]);
    features[IOTIDE_FEATURE_SEEKS] = magnitude((double)counts[IOTIDE_PROFILE_SEEKS]);
    features[IOTIDE_FEATURE_STATS] = magnitude((double)metrics[IOTIDE_STATS]);
    features[IOTIDE_FEATURE_SYNCS] = magnitude((double)counts[IOTIDE_PROFILE_SYNCS]);
}

const char *iotide_feature_key(enum iotide_feature feature)
{
    return FEATURES[feature].key;
}

const char *iotide_feature_label(enum iotide_feature feature)
{
    return FEATURES[feature].label;
}

const char *iotide_feature_trait(enum iotide_feature feature, bool more)
{
    return more ? FEATURES[feature].more : FEATURES[feature].less;
}

struct iotide_number iotide_feature_text(enum iotide_feature feature, double value)
{
    double amount = fmin(pow(10, value) - 1, 9e18);
    if (iotide_feature_is_share(feature)) {
        struct iotide_number share;
        snprintf(share.text, sizeof share.text, "%.0f %%", 100 * value);
        return share;
    }
    if (feature == IOTIDE_FEATURE_RUN_TIME)
        return iotide_duration_text(amount);
    return feature == IOTIDE_FEATURE_BYTES ? iotide_size_text(llround(amount))
                                           : iotide_short_count_text(llround(amount));
}
