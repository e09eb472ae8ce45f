/* parallel.c: what the summary tells of libraries' layers and of files that ranks share. */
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
        const struct iotide_layer_amplification *descent = &page->summary->amplifications.items[i];
        const struct iotide_flow *above = &descent->above, *below = &descent->below;
        const char *call = DIRECTIONS[descent->direction];
        char line[256];
        snprintf(
            line, sizeof line, "%s %s %s%s became %s %s %s%s %s %s",
            iotide_count_text(above->calls).text, noun_of(descent->upper), call,
            above->calls == 1 ? "" : "s", iotide_count_text(below->calls).text,
            noun_of(descent->lower), call, below->calls == 1 ? "" : "s",
            below->calls == 1 ? "of" : "averaging",
            iotide_size_text(below->bytes < 0 ? below->bytes : below->bytes / below->calls).text);
        fputs("  ", page->screen->out);
        iotide_screen_wrap(page->screen, 2, line);
    }
}

static void add_share(struct iotide_grid *grid, const struct iotide_rank_share *share)
{
    iotide_grid_format(grid, IOTIDE_STYLE_PLAIN, "%s: %s",
                       share->rank < 0 ? "-" : iotide_double_text((double)share->rank).text,
                       iotide_duration_text(share->seconds).text);
}

int iotide_print_summary_shared_files(const struct iotide_summary_page *page)
{
    static const struct iotide_grid_column COLUMNS[] = {{"shared file", IOTIDE_ALIGN_PATH},
                                                        {"layer", IOTIDE_ALIGN_LEFT},
                                                        {"fastest rank", IOTIDE_ALIGN_RIGHT},
                                                        {"slowest rank", IOTIDE_ALIGN_RIGHT},
                                                        {"deviation", IOTIDE_ALIGN_RIGHT}};
    const struct iotide_summary *summary = page->summary;
    if (!summary->shared_files.count)
        return 0;
    struct iotide_grid grid = IOTIDE_GRID(COLUMNS);
    for (size_t i = 0; i < summary->shared_files.count; i++) {
        const struct iotide_shared_file *file = &summary->shared_files.items[i];
        iotide_grid_cell(&grid, file->path);
        iotide_grid_cell(&grid, iotide_layer_name(file->layer));
        add_share(&grid, &file->fastest);
        add_share(&grid, &file->slowest);
        iotide_grid_cell(&grid, iotide_duration_text(sqrt(file->time_variance)).text);
    }
    putc('\n', page->screen->out);
    int result = iotide_grid_print(&grid, page->screen);
    iotide_print_rows_cut(page->screen, summary->shared_file_count - summary->shared_files.count,
                          "iotide summary --all");
    return result;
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

static void put_share(struct iotide_json *json, const char *key,
                      const struct iotide_rank_share *share)
{
    iotide_json_object(json, key);
    iotide_json_nonneg_int(json, "rank", share->rank);
    iotide_json_nonneg_int(json, "bytes", share->bytes);
    iotide_json_nonneg_double(json, "time_s", share->seconds);
    iotide_json_end(json);
}

void iotide_json_summary_parallel(struct iotide_json *json, const struct iotide_summary *summary)
{
    iotide_json_array(json, "became");
    for (size_t i = 0; i < summary->amplifications.count; i++) {
        const struct iotide_layer_amplification *descent = &summary->amplifications.items[i];
        iotide_json_line_object(json, NULL);
        iotide_json_text(json, "direction", DIRECTIONS[descent->direction]);
        put_flow(json, "above", descent->upper, &descent->above);
        put_flow(json, "below", descent->lower, &descent->below);
        iotide_json_end(json);
    }
    iotide_json_end(json);
    iotide_json_array(json, "shared_files");
    for (size_t i = 0; i < summary->shared_files.count; i++) {
        const struct iotide_shared_file *file = &summary->shared_files.items[i];
        iotide_json_line_object(json, NULL);
        iotide_json_text(json, "path", file->path);
        iotide_json_text(json, "layer", iotide_layer_name(file->layer));
        iotide_json_nonneg_int(json, "ranks", file->ranks);
        iotide_json_nonneg_int(json, "bytes", file->bytes);
        put_share(json, "fastest", &file->fastest);
        put_share(json, "slowest", &file->slowest);
        iotide_json_nonneg_double(json, "time_variance", file->time_variance);
        iotide_json_nonneg_double(json, "bytes_variance", file->bytes_variance);
        iotide_json_end(json);
    }
    iotide_json_end(json);
}
