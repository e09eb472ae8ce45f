/* parallel.c: the summary's account of what a library's calls became in the layer below, and its
 * table of files that ranks share. */
#include <math.h>

#include "output/summary/text.h"

static const char *const DIRECTIONS[IOTIDE_DIRECTION_COUNT] = {"read", "write"};

static const char *noun_of(enum iotide_layer layer)
{
    if (layer == IOTIDE_LAYER_H5D)
        return "dataset";
    return layer == IOTIDE_LAYER_PNETCDF_VAR ? "variable" : iotide_layer_name(layer);
}

void iotide_print_summary_amplifications(const struct iotide_summary_page *page)
{
    for (size_t i = 0; i < page->summary->amplifications.count; i++) {
        const struct iotide_layer_amplification *amplification =
            &page->summary->amplifications.items[i];
        const struct iotide_flow *above = &amplification->above, *below = &amplification->below;
        const char *call = DIRECTIONS[amplification->direction];
        char line[256], size[64] = "";
        if (below->bytes >= 0)
            snprintf(size, sizeof size, " %s %s", below->calls == 1 ? "of" : "averaging",
                     iotide_size_text(below->bytes / below->calls).text);
        snprintf(line, sizeof line, "%s %s %s%s became %s %s %s%s%s",
                 iotide_count_text(above->calls).text, noun_of(amplification->upper), call,
                 above->calls == 1 ? "" : "s", iotide_count_text(below->calls).text,
                 noun_of(amplification->lower), call, below->calls == 1 ? "" : "s", size);
        fputs("  ", page->screen->out);
        iotide_screen_wrap(page->screen, 2, line);
    }
}

static void share_columns(struct iotide_table_writer *table, const struct iotide_rank_share *share,
                          bool is_slowest)
{
    iotide_col_nest(table, is_slowest ? "slowest" : "fastest");
    iotide_col_int(table, "rank", is_slowest ? "Slowest rank|" : "Fastest rank|", IOTIDE_AS_INDEX,
                   share->rank);
    iotide_col_int(table, "bytes", NULL, IOTIDE_AS_BYTES, share->bytes);
    iotide_col_double(table, "time_s", "Its time|",
                      IOTIDE_AS_SECONDS | (is_slowest ? IOTIDE_BAR : 0), share->seconds);
    iotide_col_int(table, NULL, "Its bytes|", IOTIDE_AS_BYTES, share->bytes);
    iotide_col_printf(table, is_slowest ? "|slowest rank" : "|fastest rank", 0, "%s: %s",
                      iotide_quantity_text(IOTIDE_AS_INDEX, (double)share->rank).text,
                      iotide_duration_text(share->seconds).text);
    iotide_col_unnest(table);
}

void iotide_shared_file_rows(struct iotide_table_writer *table,
                             const struct iotide_summary *summary, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const struct iotide_shared_file *file = &summary->shared_files.items[i];
        iotide_col_text(table, "path", "Path|shared file", IOTIDE_AS_PATH, file->path);
        iotide_col_text(table, "layer", "layer", IOTIDE_AS_NAME, iotide_layer_name(file->layer));
        iotide_col_int(table, "ranks", "Ranks|", IOTIDE_AS_COUNT, file->ranks);
        iotide_col_int(table, "bytes", NULL, IOTIDE_AS_BYTES, file->bytes);
        share_columns(table, &file->fastest, false);
        share_columns(table, &file->slowest, true);
        iotide_col_double(table, NULL, "|deviation", IOTIDE_AS_SECONDS, sqrt(file->time_variance));
        iotide_col_double(table, "time_variance", NULL, IOTIDE_AS_COUNT, file->time_variance);
        iotide_col_double(table, "bytes_variance", NULL, IOTIDE_AS_COUNT, file->bytes_variance);
        iotide_end_row(table);
    }
}

static void put_flow(struct iotide_json *json, const char *key, enum iotide_layer layer,
                     const struct iotide_flow *flow)
{
    iotide_json_object(json, key);
    iotide_json_text(json, "layer", iotide_layer_name(layer));
    iotide_json_nonneg_int(json, "calls", flow->calls);
    iotide_json_nonneg_int(json, "bytes", flow->bytes);
    iotide_json_nonneg_double(json, "time_s", flow->seconds);
    iotide_json_end(json);
}

void iotide_json_summary_parallel(struct iotide_json *json, const struct iotide_summary *summary)
{
    iotide_json_array(json, "became");
    for (size_t i = 0; i < summary->amplifications.count; i++) {
        const struct iotide_layer_amplification *amplification = &summary->amplifications.items[i];
        iotide_json_line_object(json, NULL);
        iotide_json_text(json, "direction", DIRECTIONS[amplification->direction]);
        put_flow(json, "above", amplification->upper, &amplification->above);
        put_flow(json, "below", amplification->lower, &amplification->below);
        iotide_json_end(json);
    }
    iotide_json_end(json);
    struct iotide_table_writer table = iotide_table_as_json(json, "shared_files");
    iotide_shared_file_rows(&table, summary, summary->shared_files.count);
    iotide_table_end(&table);
}
