/* clusters.c: `fleet cluster`: the clusters, or with --members each job's cluster, as text, JSON
 * and CSV. */
#include "fleet/output/fleet.h"
#include "fleet/output/phrases.h"
#include "fleet/output/result_set.h"

enum { NAMES_ON_SCREEN = 3 };

static const char *typical_log(const struct iotide_clusters *clusters,
                               const struct iotide_cluster *cluster)
{
    return clusters->population->members.items[cluster->typical].log;
}

static void print_cluster(const struct iotide_screen *screen,
                          const struct iotide_clusters *clusters, size_t index)
{
    const struct iotide_cluster *cluster = &clusters->items[index];
    double share = (double)cluster->size / (double)clusters->population->members.count;
    iotide_screen_style(screen, IOTIDE_STYLE_STRONG);
    fprintf(screen->out, "\nCluster %zu", index + 1);
    iotide_screen_style(screen, IOTIDE_STYLE_PLAIN);
    fprintf(screen->out, ": %s (%s), %s\n",
            iotide_amount_phrase((int64_t)cluster->size, "job").text,
            iotide_percent_text(share).text, iotide_size_text(cluster->bytes).text);
    for (size_t i = 0; i < cluster->traits.count; i++)
        iotide_screen_fact(screen, i ? "" : "set apart by", "%s",
                           iotide_trait_phrase(&cluster->traits.items[i]).text);
    if (!cluster->traits.count)
        iotide_screen_fact(screen, "set apart by", "no single feature");
    iotide_screen_fact(screen, "programs", "%s",
                       iotide_names_phrase(&cluster->programs, NAMES_ON_SCREEN).text);
    iotide_screen_fact(screen, "users", "%s",
                       iotide_names_phrase(&cluster->users, NAMES_ON_SCREEN).text);
    iotide_screen_fact(screen, "throughput", "%s",
                       iotide_throughput_phrase(&cluster->throughput).text);
    struct iotide_screen unbroken = *screen; /* so that the path can be copied */
    unbroken.width = SIZE_MAX;
    iotide_screen_fact(&unbroken, "typical job", "%s", typical_log(clusters, cluster));
}

void iotide_print_clusters_text(const struct iotide_screen *screen,
                                const struct iotide_clusters *clusters)
{
    iotide_screen_style(screen, IOTIDE_STYLE_STRONG);
    fprintf(screen->out, "%s in %s",
            iotide_amount_phrase((int64_t)clusters->population->members.count, "job").text,
            iotide_amount_phrase((int64_t)clusters->count, "cluster").text);
    iotide_screen_style(screen, IOTIDE_STYLE_PLAIN);
    if (clusters->count)
        fprintf(screen->out, " of at least %zu; %s in none\n", clusters->options.min_size,
                iotide_count_text((int64_t)clusters->noise).text);
    else
        fprintf(screen->out, "\n%s\n", iotide_no_clusters_phrase(clusters).text);
    for (size_t i = 0; i < clusters->count; i++)
        print_cluster(screen, clusters, i);
}

static void put_names(struct iotide_json *json, const char *count_key, const char *key,
                      const struct iotide_names_tally *names)
{
    iotide_json_unsigned(json, count_key, names->distinct);
    iotide_json_line_array(json, key);
    for (size_t i = 0; i < names->count; i++) {
        iotide_json_object(json, NULL);
        iotide_json_known_text(json, "name", names->items[i].name);
        iotide_json_unsigned(json, "jobs", names->items[i].jobs);
        iotide_json_end(json);
    }
    iotide_json_end(json);
}

void iotide_print_clusters_json(FILE *out, const struct iotide_clusters *clusters)
{
    struct iotide_json json = {.out = out};
    iotide_json_object(&json, NULL);
    iotide_json_unsigned(&json, "jobs", clusters->population->members.count);
    iotide_json_unsigned(&json, "noise", clusters->noise);
    iotide_json_unsigned(&json, "min_size", clusters->options.min_size);
    iotide_json_unsigned(&json, "min_samples", clusters->options.min_samples);
    iotide_json_double(&json, "epsilon", clusters->options.epsilon);
    iotide_json_array(&json, "clusters");
    for (size_t i = 0; i < clusters->count; i++) {
        const struct iotide_cluster *cluster = &clusters->items[i];
        iotide_json_object(&json, NULL);
        iotide_json_unsigned(&json, "cluster", i + 1);
        iotide_json_unsigned(&json, "jobs", cluster->size);
        iotide_json_nonneg_int(&json, "bytes", cluster->bytes);
        iotide_json_traits(&json, "traits", &cluster->traits);
        put_names(&json, "user_count", "users", &cluster->users);
        put_names(&json, "program_count", "programs", &cluster->programs);
        iotide_json_quantiles(&json, "throughput", &cluster->throughput);
        iotide_json_text(&json, "typical_log", typical_log(clusters, cluster));
        iotide_json_line_object(&json, "medians");
        for (enum iotide_feature f = 0; f < IOTIDE_FEATURE_COUNT; f++)
            iotide_json_double(&json, iotide_feature_key(f), cluster->medians[f]);
        iotide_json_end(&json);
        iotide_json_end(&json);
    }
    iotide_json_end(&json);
    iotide_json_end(&json);
}

void iotide_print_clusters_csv(FILE *out, const struct iotide_clusters *clusters)
{
    struct iotide_csv csv = {.out = out};
    fputs("cluster,jobs,bytes,traits,user_count,top_user,program_count,top_program,throughput_p10,"
          "throughput_median,throughput_p90,typical_log\n",
          out);
    for (size_t i = 0; i < clusters->count; i++) {
        const struct iotide_cluster *cluster = &clusters->items[i];
        iotide_csv_int(&csv, (int64_t)i + 1);
        iotide_csv_int(&csv, (int64_t)cluster->size);
        iotide_csv_count(&csv, cluster->bytes);
        iotide_csv_text(&csv, iotide_traits_phrase(&cluster->traits, IOTIDE_MOST_TRAITS).text);
        iotide_csv_int(&csv, (int64_t)cluster->users.distinct);
        iotide_csv_text(&csv, cluster->users.items->name);
        iotide_csv_int(&csv, (int64_t)cluster->programs.distinct);
        iotide_csv_text(&csv, cluster->programs.items->name);
        iotide_csv_nonneg_double(&csv, cluster->throughput.p10);
        iotide_csv_nonneg_double(&csv, cluster->throughput.median);
        iotide_csv_nonneg_double(&csv, cluster->throughput.p90);
        iotide_csv_text(&csv, typical_log(clusters, cluster));
        iotide_csv_end_row(&csv);
    }
}

static struct iotide_value_cell text_cell(const char *text)
{
    return *text ? (struct iotide_value_cell){IOTIDE_VALUE_TEXT, .text = text}
                 : (struct iotide_value_cell){0};
}

static struct iotide_value_cell measure_cell(double value)
{
    return (struct iotide_value_cell){value < 0 ? IOTIDE_VALUE_NULL : IOTIDE_VALUE_DOUBLE,
                                      .real = value};
}

int iotide_print_members(const struct iotide_screen *screen, bool as_json, bool as_csv,
                         const struct iotide_clusters *clusters)
{
    enum { PLAIN = 6 };
    const struct iotide_population *population = clusters->population;
    const char *names[PLAIN + IOTIDE_FEATURE_COUNT] = {"id",      "cluster",    "user",
                                                       "program", "throughput", "log"};
    size_t features = as_json || as_csv ? IOTIDE_FEATURE_COUNT : 0;
    for (enum iotide_feature f = 0; f < features; f++)
        names[PLAIN + f] = iotide_feature_key(f);
    struct iotide_result_set set = {screen, as_json, as_csv, names, .count = PLAIN + features};
    iotide_result_set_start(&set);
    for (size_t i = 0; i < population->members.count; i++) {
        const struct iotide_member *member = &population->members.items[i];
        struct iotide_number rate = iotide_rate_text(member->throughput);
        uint32_t label = clusters->found.labels[i];
        const struct iotide_value_cell cells[PLAIN] = {
            {IOTIDE_VALUE_INT, .whole = member->id},
            {label == IOTIDE_NONE ? IOTIDE_VALUE_NULL : IOTIDE_VALUE_INT, .whole = label + 1},
            text_cell(member->user),
            text_cell(member->program),
            features ? measure_cell(member->throughput) : text_cell(rate.text),
            text_cell(member->log)};
        for (size_t k = 0; k < PLAIN; k++)
            iotide_result_set_cell(&set, cells[k]);
        for (size_t f = 0; f < features; f++)
            iotide_result_set_cell(&set, measure_cell(iotide_member_features(population, i)[f]));
    }
    return iotide_result_set_end(&set);
}
