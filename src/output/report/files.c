/* files.c: files by class, by file system, and one by one. */
#include "output/report/sections.h"
#include "output/usage_cells.h"

enum { MOST_FILE_SYSTEMS = 20 };

#define CLASS_TITLE(identifier, title) title,
static void add_classes(struct iotide_doc *doc, const struct iotide_inventory *inventory)
{
    static const char *const TITLES[] = {IOTIDE_INVENTORY_CLASSES(CLASS_TITLE)};
    static const struct iotide_doc_column COLUMNS[] = {
        IOTIDE_WORDS("Class"), IOTIDE_NUMBERS("Files", COUNT), IOTIDE_NUMBERS("Read", BYTES),
        IOTIDE_NUMBERS("Written", BYTES), IOTIDE_NUMBERS("Largest", BYTES)};
    struct iotide_doc_table *table = iotide_doc_table(doc, IOTIDE_HALF_WIDTH, "By class", NULL,
                                                      COLUMNS, IOTIDE_COUNT_OF(COLUMNS));
    for (size_t i = 0; i < IOTIDE_FILE_CLASS_COUNT; i++) {
        const struct iotide_class_total *total = &inventory->classes[i];
        if (!total->files)
            continue;
        iotide_cell_text(table, TITLES[i]);
        iotide_cell_count(table, total->files);
        iotide_cells_of_bytes(table, &total->usage);
        iotide_cell_count(table, total->largest);
    }
}

static void add_file_systems(struct iotide_doc *doc, const struct iotide_summary *summary)
{
    static const struct iotide_doc_column COLUMNS[] = {
        IOTIDE_WORDS("Mount"), IOTIDE_WORDS("Type"), IOTIDE_NUMBERS("Read", BYTES),
        IOTIDE_NUMBERS("Written", BYTES), IOTIDE_NUMBERS("In calls", SECONDS)};
    size_t count = summary->file_systems.count;
    if (count == 1 && !summary->file_systems.items[0].mount)
        return;
    struct iotide_doc_table *table =
        iotide_doc_table(doc, IOTIDE_HALF_WIDTH, "By file system",
                         count > MOST_FILE_SYSTEMS ? "Only those with the most bytes." : NULL,
                         COLUMNS, IOTIDE_COUNT_OF(COLUMNS));
    for (size_t i = 0; i < count && i < MOST_FILE_SYSTEMS; i++) {
        const struct iotide_file_system *system = &summary->file_systems.items[i];
        iotide_cell_text(table, system->mount ? system->mount->path : "(unknown)");
        iotide_cell_text(table, system->mount ? system->mount->type : NULL);
        iotide_cells_of_bytes(table, &system->usage);
        iotide_cell_number(table, iotide_usage_seconds(&system->usage));
    }
}

static void add_file_table(struct iotide_doc *doc, const struct iotide_report_data *report_data)
{
    static const struct iotide_doc_column COLUMNS[] = {IOTIDE_PATHS("Path"),
                                                       IOTIDE_BARS("Read", BYTES),
                                                       IOTIDE_BARS("Written", BYTES),
                                                       IOTIDE_BARS("By mmap", BYTES),
                                                       IOTIDE_BARS("In calls", SECONDS),
                                                       IOTIDE_NUMBERS("Calls", COUNT),
                                                       IOTIDE_NUMBERS("Opens", COUNT),
                                                       IOTIDE_NUMBERS("Processes", COUNT),
                                                       IOTIDE_NUMBERS("First access", SECONDS),
                                                       IOTIDE_NUMBERS("Last access", SECONDS)};
    const struct iotide_object *objects = report_data->summary.job->objects.items;
    const struct iotide_listed_file *files = report_data->inventory.files.items;
    size_t count = report_data->inventory.files.count, shown = 0, name_bytes = 0;
    while (shown < count &&
           iotide_table_takes(shown, objects[files[shown].object].name, &name_bytes))
        shown++;
    const char *caption = iotide_doc_format(
        doc, "Time in calls is added over ranks and threads.%s",
        shown == count ? ""
                       : iotide_doc_format(doc,
                                           " These are the %s of %s names with the most bytes; "
                                           "iotide files lists them all.",
                                           iotide_count_text((int64_t)shown).text,
                                           iotide_count_text((int64_t)count).text));
    struct iotide_doc_table *table = iotide_doc_table(doc, IOTIDE_FULL_WIDTH, "File by file",
                                                      caption, COLUMNS, IOTIDE_COUNT_OF(COLUMNS));
    for (size_t i = 0; i < shown; i++) {
        const struct iotide_listed_file *file = &files[i];
        const char *path = *objects[file->object].name ? objects[file->object].name : "(unnamed)";
        iotide_cell_text(table,
                         iotide_doc_format(doc, "%s%s", path, iotide_path_mark(path, file->kind)));
        iotide_cells_of_bytes(table, &file->usage);
        iotide_cell_count(table, file->mapped_bytes);
        iotide_cell_number(table, iotide_usage_seconds(&file->usage));
        iotide_cell_count(table, file->usage.metrics[IOTIDE_OPERATIONS]);
        iotide_cell_count(table, file->usage.metrics[IOTIDE_OPENS]);
        iotide_cell_count(table, file->users);
        iotide_cell_number(table, file->first_s);
        iotide_cell_number(table, file->last_s);
    }
}

void iotide_add_files(struct iotide_doc *doc, const struct iotide_report_data *report_data)
{
    iotide_doc_section(doc, "files", "Files");
    add_classes(doc, &report_data->inventory);
    add_file_systems(doc, &report_data->summary);
    add_file_table(doc, report_data);
}
