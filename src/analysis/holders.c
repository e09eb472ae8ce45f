#include "analysis/holders.h"

#include "base/hash.h"

int iotide_index_files(const struct iotide_job *job, enum iotide_layer layer,
                       struct iotide_map *files)
{
    const struct iotide_table *table = &job->layers[layer];
    for (size_t row = 0; row < table->row_count; row++) {
        uint32_t object = iotide_table_object(table, row);
        const char *name = job->objects.items[object].name;
        if (job->objects.items[object].kind == IOTIDE_OBJECT_FILE &&
            iotide_map_put(files, iotide_hash_bytes(name, strlen(name)), object) < 0)
            return -1;
    }
    return 0;
}

/* A dataset or a variable is named PATH:NAME, and either part may have colons of its own. */
uint32_t iotide_holder_of(const struct iotide_map *files, const char *name)
{
    for (const char *end = name + strlen(name); end;
         end = memrchr(name, ':', (size_t)(end - name))) {
        uint32_t file = iotide_map_get(files, iotide_hash_bytes(name, (size_t)(end - name)));
        if (file != IOTIDE_NONE)
            return file;
    }
    return IOTIDE_NONE;
}
