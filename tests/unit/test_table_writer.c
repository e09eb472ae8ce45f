/* test_table_writer.c: one description of a table gives the same cells in every form. */
#include <stdlib.h>

/* The Arrow writer belongs to libiotide-log, which does not export it. */
#include "api/batch.c" /* NOLINT(bugprone-suspicious-include) */
#include "output/doc/parts.h"
#include "unit.h"

struct example {
    const char *path;
    int64_t bytes;
    double seconds;
    bool is_estimate;
};

static const struct example ROWS[] = {
    {"a,b", 2048, 0.5, false}, {"c\n", -1, NAN, false}, {"d", 100, 0, true}};

static void example_row(struct iotide_table_writer *table, const struct example *row)
{
    iotide_col_text(table, "path", "File|path", IOTIDE_AS_PATH, row->path);
    iotide_col_int(table, "bytes", "size",
                   IOTIDE_AS_BYTES | (row->is_estimate ? IOTIDE_ESTIMATE : 0), row->bytes);
    iotide_col_double(table, "time_s", "time", IOTIDE_AS_SECONDS, row->seconds);
    iotide_col_bool(table, "is_estimate", NULL, row->is_estimate);
    iotide_col_int(table, NULL, "never known", IOTIDE_AS_COUNT | IOTIDE_OPTIONAL, -1);
    iotide_end_row(table);
}

static void write_rows(struct iotide_table_writer *table, size_t count)
{
    if (table->wants_header)
        example_row(table, &(struct example){0});
    for (size_t i = 0; i < count; i++)
        example_row(table, &ROWS[i]);
    assert_int_equal(iotide_table_end(table), 0);
}

static void assert_written(enum iotide_table_form form, size_t count, const char *expected)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    struct iotide_screen screen = {.out = out, .width = 80};
    struct iotide_json json = {.out = out};
    struct iotide_table_writer table = form == IOTIDE_IN_TEXT  ? iotide_table_as_text(&screen, 0)
                                       : form == IOTIDE_IN_CSV ? iotide_table_as_csv(out)
                                                               : iotide_table_as_json(&json, NULL);
    write_rows(&table, count);
    fclose(out);
    assert_string_equal(text, expected);
    free(text);
}

TEST(text_has_units_and_marks_estimates)
{
    assert_written(IOTIDE_IN_TEXT, 3,
                   "  path    size    time\n"
                   "  a,b    2 KiB  500 ms\n"
                   "  c\\n        -       -\n"
                   "  d     ~100 B     0 s\n");
}

TEST(csv_leaves_unknown_cells_empty)
{
    assert_written(IOTIDE_IN_CSV, 3,
                   "path,bytes,time_s,is_estimate\n"
                   "\"a,b\",2048,0.5,false\n"
                   "c\\n,,,false\n"
                   "d,100,0,true\n");
}

TEST(json_has_null_for_unknown_cells)
{
    assert_written(
        IOTIDE_IN_JSON, 2,
        "[\n"
        "  {\"path\": \"a,b\", \"bytes\": 2048, \"time_s\": 0.5, \"is_estimate\": false},\n"
        "  {\"path\": \"c\\n\", \"bytes\": null, \"time_s\": null, \"is_estimate\": false}\n"
        "]\n");
}

TEST(a_table_without_rows_keeps_only_the_csv_header)
{
    assert_written(IOTIDE_IN_TEXT, 0, "");
    assert_written(IOTIDE_IN_CSV, 0, "path,bytes,time_s,is_estimate\n");
    assert_written(IOTIDE_IN_JSON, 0, "[]\n");
}

TEST(a_document_has_its_own_titles_and_keeps_the_values)
{
    struct iotide_doc *doc = iotide_doc_new("", NULL);
    struct iotide_table_writer writer = iotide_table_as_doc(doc, IOTIDE_FULL_WIDTH, "", NULL);
    write_rows(&writer, 3);
    iotide_doc_finalise(doc);
    const struct iotide_doc_table *table = doc->first->table;
    assert_int_equal(table->column_count, 3);
    assert_int_equal(iotide_row_count(table), 3);
    assert_string_equal(table->columns[0].title, "File");
    assert_string_equal(table->columns[1].title, "Size");
    assert_string_equal(iotide_cell_at(table, 1, 0)->text, "c\\n");
    assert_string_equal(iotide_cell_at(table, 0, 1)->text, "2 KiB");
    assert_true(iotide_cell_at(table, 0, 1)->value == 2048);
    assert_string_equal(iotide_cell_at(table, 0, 2)->text, "500 ms");
    assert_null(iotide_cell_at(table, 1, 1)->text);
    iotide_doc_free(doc);
}

static int end_batch_row(struct iotide_table_writer *table)
{
    struct iotide_batch *batch = (struct iotide_batch *)table;
    return table->row_count ? iotide_batch_next_row(batch) - 1 : iotide_batch_start(batch);
}

TEST(arrow_has_typed_columns_and_nulls)
{
    struct iotide_batch batch = iotide_batch_new(end_batch_row);
    struct ArrowArray array = {0};
    batch.most_rows = 8;
    write_rows(&batch.table, 3);
    assert_int_equal(batch.fields.count, 4);
    assert_string_equal(batch.fields.items[2].name, "time_s");
    assert_string_equal(batch.fields.items[2].format, "g");
    if (iotide_batch_export(&batch, &array) < 0)
        abort();
    assert_int_equal(array.length, 3);
    assert_memory_equal(array.children[0]->buffers[2], "a,bc\nd", 6);
    assert_memory_equal(array.children[1]->buffers[1], ((int64_t[]){2048, 0, 100}), 24);
    assert_int_equal(*(const uint8_t *)array.children[1]->buffers[0] & 7, 5);
    assert_true(*(const double *)array.children[2]->buffers[1] == 0.5);
    assert_int_equal(array.children[2]->null_count, 1);
    assert_memory_equal(array.children[3]->buffers[1], ((int64_t[]){0, 0, 1}), 24);
    array.release(&array);
    iotide_batch_clear(&batch);
    free(batch.fields.items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_has_units_and_marks_estimates),
        cmocka_unit_test(csv_leaves_unknown_cells_empty),
        cmocka_unit_test(json_has_null_for_unknown_cells),
        cmocka_unit_test(a_table_without_rows_keeps_only_the_csv_header),
        cmocka_unit_test(a_document_has_its_own_titles_and_keeps_the_values),
        cmocka_unit_test(arrow_has_typed_columns_and_nulls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
