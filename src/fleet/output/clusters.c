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

static void print_text(const struct iotide_screen *screen, const struct iotide_clusters *clusters)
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

static void print_json(FILE *out, const struct iotide_clusters *clusters)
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

static void cluster_row(struct iotide_table_writer *table, const struct iotide_cluster *cluster,
                        size_t number, const char *log)
{
    const char *program = cluster->programs.items->name;
    iotide_col_int(table, "cluster", "Cluster", IOTIDE_AS_INDEX, (int64_t)number);
    iotide_col_text(table, NULL, "Main program", IOTIDE_AS_WORDS, iotide_name_or_unknown(program));
    iotide_col_text(table, NULL, "Set apart by", IOTIDE_AS_WORDS,
                    iotide_traits_phrase(&cluster->traits, 2).text);
    iotide_col_int(table, "jobs", "Jobs", IOTIDE_AS_COUNT | IOTIDE_BAR, (int64_t)cluster->size);
    iotide_col_int(table, "bytes", "Bytes", IOTIDE_AS_BYTES | IOTIDE_BAR, cluster->bytes);
    iotide_col_text(table, "traits", NULL, 0,
                    iotide_traits_phrase(&cluster->traits, IOTIDE_MOST_TRAITS).text);
    iotide_col_int(table, "user_count", "Users", IOTIDE_AS_COUNT, (int64_t)cluster->users.distinct);
    iotide_col_text(table, "top_user", NULL, 0, cluster->users.items->name);
    iotide_col_int(table, "program_count", NULL, IOTIDE_AS_COUNT,
                   (int64_t)cluster->programs.distinct);
    iotide_col_text(table, "top_program", NULL, 0, program);
    iotide_col_double(table, "throughput_p10", NULL, IOTIDE_AS_RATE, cluster->throughput.p10);
    iotide_col_double(table, "throughput_median", "Median throughput", IOTIDE_AS_RATE,
                      cluster->throughput.median);
    iotide_col_double(table, "throughput_p90", NULL, IOTIDE_AS_RATE, cluster->throughput.p90);
    iotide_col_text(table, "typical_log", NULL, 0, log);
    iotide_end_row(table);
}

void iotide_clusters_table(struct iotide_table_writer *table,
                           const struct iotide_clusters *clusters)
{
    if (table->wants_header)
        cluster_row(table, &(struct iotide_cluster){.programs.items[0].name = ""}, 0, NULL);
    for (size_t i = 0; i < clusters->count; i++)
        cluster_row(table, &clusters->items[i], i + 1, typical_log(clusters, &clusters->items[i]));
}

void iotide_print_clusters(const struct iotide_screen *screen, enum iotide_table_form form,
                           const struct iotide_clusters *clusters)
{
    struct iotide_table_writer csv = iotide_table_as_csv(screen->out);
    if (form == IOTIDE_IN_TEXT)
        print_text(screen, clusters);
    else if (form == IOTIDE_IN_JSON)
        print_json(screen->out, clusters);
    else
        iotide_clusters_table(&csv, clusters);
}

static struct iotide_table_cell text_cell(const char *text)
{
    return (struct iotide_table_cell){0, IOTIDE_TABLE_STRING, *text != '\0', .text = text};
}

static struct iotide_table_cell double_cell(double value)
{
    return (struct iotide_table_cell){0, IOTIDE_TABLE_DOUBLE, value >= 0, .number = value};
}

/* A result set, not a plain table, because it prints long text tables in pages. */
int iotide_print_members(const struct iotide_screen *screen, enum iotide_table_form form,
                         const struct iotide_clusters *clusters)
{
    enum { PLAIN = 6 };
    const struct iotide_population *population = clusters->population;
    const char *names[PLAIN + IOTIDE_FEATURE_COUNT] = {"id",      "cluster",    "user",
                                                       "program", "throughput", "log"};
    size_t features = form == IOTIDE_IN_TEXT ? 0 : IOTIDE_FEATURE_COUNT;
    for (enum iotide_feature f = 0; f < features; f++)
        names[PLAIN + f] = iotide_feature_key(f);
    struct iotide_result_set set = {screen, form, names, .count = PLAIN + features};
    iotide_result_set_start(&set);
    for (size_t i = 0; i < population->members.count; i++) {
        const struct iotide_fleet_job *member = &population->members.items[i];
        struct iotide_number rate = iotide_rate_text(member->throughput);
        uint32_t label = clusters->found.labels[i];
        const struct iotide_table_cell cells[PLAIN] = {
            {0, IOTIDE_TABLE_INT, true, .integer = member->id},
            {0, IOTIDE_TABLE_INT, label != IOTIDE_NONE, .integer = label + 1},
            text_cell(member->user),
            text_cell(member->program),
            features ? double_cell(member->throughput) : text_cell(rate.text),
            text_cell(member->log)};
        for (size_t k = 0; k < PLAIN; k++)
            iotide_result_set_cell(&set, cells[k]);
        for (size_t f = 0; f < features; f++)
            iotide_result_set_cell(&set, double_cell(iotide_member_features(population, i)[f]));
    }
    return iotide_result_set_end(&set);
}
