/* async_mmap.c: the summary's asynchronous requests and mapped files, on the screen and in JSON. */
#include "output/summary/text.h"

static bool has_mappings(const struct iotide_summary *summary)
{
    return summary->mapped.files.rows.count > 0;
}

void iotide_print_async_mmap_facts(const struct iotide_screen *screen,
                                   const struct iotide_summary *summary)
{
    const struct iotide_asynchrony *requests = &summary->asynchrony;
    const int64_t *touched = summary->layers[IOTIDE_LAYER_MMAP].usage.metrics;
    if (requests->most_depth > 0)
        iotide_screen_fact(
            screen, "asynchronous", "%s requests; queue depth %.1f on average, %s at most",
            iotide_short_count_text(iotide_known_sum(requests->reads, requests->writes)).text,
            requests->mean_depth, iotide_count_text(requests->most_depth).text);
    if (has_mappings(summary) && summary->mapped.bytes >= 0)
        iotide_screen_fact(screen, "through mappings", "~%s read, ~%s written, of %s mapped",
                           iotide_size_text(touched[IOTIDE_BYTES_READ]).text,
                           iotide_size_text(touched[IOTIDE_BYTES_WRITTEN]).text,
                           iotide_size_text(summary->mapped.bytes).text);
}

static void put_mapped(struct iotide_json *json, const struct iotide_mapped *mapped)
{
    iotide_json_object(json, "mapped");
    iotide_json_nonneg_int(json, "mappings", mapped->mappings);
    iotide_json_nonneg_int(json, "bytes_mapped", mapped->bytes);
    iotide_json_nonneg_int(json, "msyncs", mapped->syncs);
    struct iotide_table_writer table = iotide_table_as_json(json, "top_files");
    iotide_top_file_rows(&table, NULL, mapped->files.rows.items, mapped->top_count, 0);
    iotide_table_end(&table);
    iotide_json_end(json);
}

void iotide_json_async_mmap(struct iotide_json *json, const struct iotide_summary *summary)
{
    const struct iotide_asynchrony *requests = &summary->asynchrony;
    if (requests->most_depth > 0) {
        iotide_json_line_object(json, "asynchronous");
        iotide_json_nonneg_int(json, "reads", requests->reads);
        iotide_json_nonneg_int(json, "writes", requests->writes);
        iotide_json_nonneg_double(json, "mean_queue_depth", requests->mean_depth);
        iotide_json_nonneg_int(json, "max_queue_depth", requests->most_depth);
        iotide_json_end(json);
    } else {
        iotide_json_null(json, "asynchronous");
    }
    if (has_mappings(summary))
        put_mapped(json, &summary->mapped);
    else
        iotide_json_null(json, "mapped");
}
