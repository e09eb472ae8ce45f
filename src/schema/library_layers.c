#include "schema/library_layers.h"

/* clang-format off */
#define LIBRARY_LAYERS(X) \
    /* MPI */             \
    X(mpiio) X(apmpi)     \
                          \
    /* mapped files */    \
    X(mmap)               \
                          \
    /* HDF5 */            \
    X(h5f) X(h5d)         \
                          \
    /* PnetCDF */         \
    X(pnetcdf_file) X(pnetcdf_var) \
                          \
    /* cuFile, libcurl, DAOS */ \
    X(gds) X(http) X(hdfs) X(dfs) X(daos)
/* clang-format on */

#define DECLARE(name) extern const struct iotide_library_layer iotide_library_layer_##name;
LIBRARY_LAYERS(DECLARE)

const struct iotide_library_layer *iotide_library_layer(enum iotide_layer layer)
{
#define ADDRESS(name) &iotide_library_layer_##name,
    static const struct iotide_library_layer *const LAYERS[] = {LIBRARY_LAYERS(ADDRESS) NULL};
    const struct iotide_library_layer *const *found = LAYERS;
    while (*found && (*found)->layer != layer)
        found++;
    return *found;
}
