/* phrases.c: builds the phrases of phrases.h. */
#include "fleet/output/phrases.h"

#include <math.h>
#include <stdarg.h>

IOTIDE_PRINTF(2, 3) static void add(struct iotide_phrase *phrase, const char *format, ...)
{
    size_t used = strlen(phrase->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(phrase->text + used, sizeof phrase->text - used, format, arguments);
    va_end(arguments);
}

const char *iotide_name_or_unknown(const char *name)
{
    return *name ? name : IOTIDE_UNKNOWN_NAME;
}

struct iotide_number iotide_time_text(double unix_s)
{
    return iotide_date_text(unix_s >= 0 && unix_s < 9e9 ? (int64_t)unix_s * 1000000000 : -1);
}

struct iotide_phrase iotide_amount_phrase(int64_t count, const char *noun)
{
    struct iotide_phrase phrase = {""};
    add(&phrase, "%s %s%s", iotide_count_text(count).text, noun, count == 1 ? "" : "s");
    return phrase;
}

struct iotide_phrase iotide_filter_phrase(const struct iotide_job_filter *filter)
{
    struct iotide_phrase phrase = {""};
    struct iotide_span started = filter->started, moment = filter->moment;
    bool has_start = started.start_s > 0, has_end = started.end_s > 0 && isfinite(started.end_s);
    if (filter->program)
        add(&phrase, " of %.200s", filter->program);
    if (filter->user)
        add(&phrase, " by %.200s", filter->user);
    if (filter->mount)
        add(&phrase, " on %.200s", filter->mount);
    if (has_start)
        add(&phrase, ", begun from %s", iotide_time_text(started.start_s).text);
    if (has_end)
        add(&phrase, "%s before %s", has_start ? " and" : ", begun",
            iotide_time_text(started.end_s).text);
    if (iotide_span_length(moment) > 0)
        add(&phrase, ", active in the %s from %s",
            iotide_duration_text(iotide_span_length(moment)).text,
            iotide_time_text(moment.start_s).text);
    return phrase;
}

static const char *description_of(const struct iotide_trait *trait)
{
    return iotide_feature_trait(trait->feature, trait->value > trait->usual);
}

/* Names a share's denominator, where the trait's description does not. */
static const char *basis_of(enum iotide_feature feature)
{
    static const char *const BASES[] = {
        [IOTIDE_FEATURE_READ] = " of bytes read",    [IOTIDE_FEATURE_UNIQUE] = " unshared",
        [IOTIDE_FEATURE_READ_ONLY] = " of files",    [IOTIDE_FEATURE_WRITE_ONLY] = " of files",
        [IOTIDE_FEATURE_SEQUENTIAL] = " sequential", [IOTIDE_FEATURE_CONSECUTIVE] = " consecutive",
        [IOTIDE_FEATURE_MISALIGNED] = " misaligned",
    };
    if (feature < IOTIDE_COUNT_OF(BASES))
        return BASES[feature];
    return iotide_feature_is_share(feature) ? " of calls" : "";
}

struct iotide_phrase iotide_trait_phrase(const struct iotide_trait *trait)
{
    struct iotide_phrase phrase = {""};
    add(&phrase, "%s (%s%s, against %s)", description_of(trait),
        iotide_feature_text(trait->feature, trait->value).text, basis_of(trait->feature),
        iotide_feature_text(trait->feature, trait->usual).text);
    return phrase;
}

struct iotide_phrase iotide_traits_phrase(const struct iotide_traits *traits, size_t most)
{
    struct iotide_phrase phrase = {""};
    for (size_t i = 0; i < traits->count && i < most; i++)
        add(&phrase, "%s%s", i ? ", " : "", description_of(&traits->items[i]));
    if (!traits->count)
        add(&phrase, "close to the average job");
    return phrase;
}

struct iotide_phrase iotide_names_phrase(const struct iotide_names_tally *names, size_t most)
{
    struct iotide_phrase phrase = {""};
    size_t shown = 0;
    for (; shown < names->count && shown < most; shown++)
        add(&phrase, "%s%.100s (%s)", shown ? ", " : "",
            iotide_name_or_unknown(names->items[shown].name),
            iotide_count_text((int64_t)names->items[shown].jobs).text);
    if (names->distinct > shown)
        add(&phrase, " and %zu more", names->distinct - shown);
    return phrase;
}

struct iotide_phrase iotide_throughput_phrase(const struct iotide_quantiles *spread)
{
    struct iotide_phrase phrase = {""};
    if (!spread->count)
        add(&phrase, "unknown");
    else
        add(&phrase, "median %s; 80 %% in %s to %s", iotide_rate_text(spread->median).text,
            iotide_rate_text(spread->p10).text, iotide_rate_text(spread->p90).text);
    return phrase;
}

struct iotide_phrase iotide_no_clusters_phrase(const struct iotide_clusters *clusters)
{
    struct iotide_phrase phrase = {""};
    size_t size = clusters->options.min_size;
    if (clusters->noise / 2 < size)
        add(&phrase, "There are too few jobs for two clusters of %zu.", size);
    else if (clusters->noise < clusters->options.min_samples)
        add(&phrase, "There are fewer jobs than --min-samples.");
    else
        add(&phrase,
            "The jobs do not fall into groups of %zu or more: they are of one kind, or of none.",
            size);
    return phrase;
}

void iotide_json_traits(struct iotide_json *json, const char *key,
                        const struct iotide_traits *traits)
{
    iotide_json_array(json, key);
    for (const struct iotide_trait *trait = traits->items; trait < traits->items + traits->count;
         trait++) {
        iotide_json_line_object(json, NULL);
        iotide_json_text(json, "feature", iotide_feature_key(trait->feature));
        iotide_json_double(json, "value", trait->value);
        iotide_json_double(json, "usual", trait->usual);
        iotide_json_text(json, "text", iotide_trait_phrase(trait).text);
        iotide_json_end(json);
    }
    iotide_json_end(json);
}

void iotide_json_quantiles(struct iotide_json *json, const char *key,
                           const struct iotide_quantiles *spread)
{
    iotide_json_line_object(json, key);
    iotide_json_nonneg_double(json, "min", spread->least);
    iotide_json_nonneg_double(json, "p10", spread->p10);
    iotide_json_nonneg_double(json, "p25", spread->p25);
    iotide_json_nonneg_double(json, "median", spread->median);
    iotide_json_nonneg_double(json, "p75", spread->p75);
    iotide_json_nonneg_double(json, "p90", spread->p90);
    iotide_json_nonneg_double(json, "max", spread->most);
    iotide_json_end(json);
}
