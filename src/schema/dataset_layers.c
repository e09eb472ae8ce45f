#include "schema/dataset_layers.h"

#include "schema/library_layers.h"

#define NAME(name) #name,
#define KIND(name) (1u << IOTIDE_KIND_##name)

static const char *const H5F[] = {"USE_MPIIO"};
static const char *const H5D[] = {IOTIDE_H5D_COUNTERS(NAME)};
static const char *const PNETCDF_FILE[] = {IOTIDE_PNETCDF_FILE_COUNTERS(NAME)};
static const char *const PNETCDF_VAR[] = {IOTIDE_PNETCDF_VAR_COUNTERS(NAME)};

const struct iotide_library_layer iotide_library_layer_h5f = {
    .layer = IOTIDE_LAYER_H5F,
    .kinds = KIND(OPEN) | KIND(CLOSE) | KIND(FLUSH),
    .counters = H5F,
    .counter_count = IOTIDE_H5F_COUNT,
};

const struct iotide_library_layer iotide_library_layer_h5d = {
    .layer = IOTIDE_LAYER_H5D,
    .moves_data = true,
    .has_shapes = true,
    .kinds = KIND(OPEN) | KIND(CLOSE) | KIND(FLUSH) | KIND(READ) | KIND(WRITE),
    .counters = H5D,
    .counter_count = IOTIDE_H5D_COUNT,
};

const struct iotide_library_layer iotide_library_layer_pnetcdf_file = {
    .layer = IOTIDE_LAYER_PNETCDF_FILE,
    .kinds = KIND(CLOSE),
    .counters = PNETCDF_FILE,
    .counter_count = IOTIDE_NC_FILE_COUNT,
};

const struct iotide_library_layer iotide_library_layer_pnetcdf_var = {
    .layer = IOTIDE_LAYER_PNETCDF_VAR,
    .moves_data = true,
    .has_shapes = true,
    .kinds = KIND(OPEN),
    .counters = PNETCDF_VAR,
    .counter_count = IOTIDE_NC_VAR_COUNT,
};
