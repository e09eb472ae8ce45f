/* extrap.c: see extrap.h. */
#include "output/runs/extrap.h"

#include "base/json.h"

void iotide_print_extrap(FILE *out, const struct iotide_measurements *all)
{
    for (size_t i = 0; i < all->values.count; i++) {
        const struct iotide_measurement *one = &all->values.items[i];
        if (!iotide_series_is_complete(all, one->series))
            continue;
        struct iotide_json json = {.out = out};
        iotide_json_line_object(&json, NULL);
        iotide_json_object(&json, "params");
        for (size_t k = 0; k < all->key_count; k++)
            iotide_json_double(&json,
                               strcmp(all->keys[k], "ranks") == 0 ? "Processes" : all->keys[k],
                               all->points.items[one->point].values[k]);
        iotide_json_end(&json);
        iotide_json_text(&json, "callpath", all->series.items[one->series].callpath);
        iotide_json_text(&json, "metric", all->series.items[one->series].metric);
        iotide_json_double(&json, "value", one->value);
        iotide_json_end(&json);
    }
}
