/* datasets.c: the report's table of datasets, which sets the shape of accesses against that of
 * chunks. */
#include <inttypes.h>

#include "output/report/sections.h"

enum { MOST_LISTED = 500 };

static const char *extents_text(struct iotide_doc *doc, const struct iotide_extents *extents)
{
    const char *text = "";
    for (size_t i = 0; i < extents->count; i++)
        text = iotide_doc_format(doc, "%s%s%" PRId64, text, i ? " × " : "", extents->of[i]);
    return text;
}

/* A name is FILE:DATASET. Strips the directories from FILE. */
static const char *short_name(const char *name)
{
    const char *colon = strchr(name, ':');
    const char *slash = colon ? memrchr(name, '/', (size_t)(colon - name)) : NULL;
    return slash ? slash + 1 : name;
}

void iotide_add_datasets(struct iotide_doc *doc, const struct iotide_report_data *report_data)
{
    const struct iotide_object *objects = report_data->summary.job->objects.items;
    const struct iotide_dataset_stats *datasets = report_data->datasets.all.items;
    size_t count = report_data->datasets.all.count, shown = 0, name_bytes = 0;
    while (shown < count && shown < MOST_LISTED &&
           iotide_table_takes(shown, short_name(objects[datasets[shown].object].name), &name_bytes))
        shown++;
    iotide_doc_section(doc, "datasets", "Datasets");
    const char *caption = iotide_doc_format(
        doc,
        "Each one's commonest access, in elements. An access that uses little of the chunks it "
        "touches may move far more than it asks for.%s",
        shown == count ? ""
                       : iotide_doc_format(doc, " These are the %zu of %zu with the most bytes.",
                                           shown, count));
    struct iotide_table_writer table =
        iotide_table_as_doc(doc, IOTIDE_FULL_WIDTH, "Access shape against chunk shape", caption);
    for (size_t i = 0; i < shown; i++) {
        const struct iotide_dataset_stats *dataset = &datasets[i];
        iotide_col_text(&table, NULL, "Dataset", IOTIDE_AS_PATH,
                        short_name(objects[dataset->object].name));
        iotide_usage_columns(&table, &dataset->usage, IOTIDE_SHOW_BARS | IOTIDE_SHOW_TIME);
        iotide_col_int(&table, NULL, "Access size", IOTIDE_AS_BYTES, dataset->access_bytes);
        iotide_col_text(&table, NULL, "Access shape", IOTIDE_AS_WORDS,
                        extents_text(doc, &dataset->access));
        bool is_contiguous =
            dataset->layer == IOTIDE_LAYER_H5D && dataset->access.count && !dataset->chunk.count;
        iotide_col_text(&table, NULL, "Chunk shape", IOTIDE_AS_WORDS,
                        is_contiguous ? "no chunks" : extents_text(doc, &dataset->chunk));
        iotide_col_double(&table, NULL, "Chunks touched", IOTIDE_AS_COUNT, dataset->chunks_touched);
        iotide_col_double(&table, NULL, "Of them used", IOTIDE_AS_SHARE | IOTIDE_BAR,
                          dataset->chunk_share);
        iotide_end_row(&table);
    }
}
