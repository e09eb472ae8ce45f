/* dataset_layers.h: the own counters of the layers of HDF5 and PnetCDF. See library_layers.h. */
#ifndef IOTIDE_SCHEMA_DATASET_LAYERS_H
#define IOTIDE_SCHEMA_DATASET_LAYERS_H

/* The recorder indexes counters that differ in direction, dimension or form, so order matters. */
/* clang-format off */
#define IOTIDE_H5D_COUNTERS(X)                                                           \
    X(FILE_REC_ID) X(REGULAR_HYPERSLAB_SELECTS) X(IRREGULAR_HYPERSLAB_SELECTS)           \
    X(POINT_SELECTS) X(USE_MPIIO_COLLECTIVE) X(USE_DEPRECATED)                           \
    X(DATASPACE_NDIMS) X(DATASPACE_NPOINTS) X(DATATYPE_SIZE)                             \
    X(CHUNK_SIZE_D1) X(CHUNK_SIZE_D2) X(CHUNK_SIZE_D3) X(CHUNK_SIZE_D4) X(CHUNK_SIZE_D5)

#define IOTIDE_PNETCDF_FILE_COUNTERS(X)                                                  \
    X(BYTES_READ) X(BYTES_WRITTEN) X(CREATES) X(OPENS) X(REDEFS) X(SYNCS)                \
    X(INDEP_WAITS) X(COLL_WAITS) X(WAIT_FAILURES)                                        \
    X(F_WAIT_START_TIMESTAMP) X(F_WAIT_END_TIMESTAMP) X(F_WAIT_TIME)

#define IOTIDE_PNETCDF_FORMS(X, verb) \
    X(verb##_VAR) X(verb##_VAR1) X(verb##_VARA) X(verb##_VARS) X(verb##_VARM) X(verb##_VARN)

#define IOTIDE_PNETCDF_VAR_COUNTERS(X)                                                   \
    X(FILE_REC_ID) X(NDIMS) X(NPOINTS) X(DATATYPE_SIZE) X(IS_RECORD_VAR)                 \
    X(INDEP_READS) X(INDEP_WRITES) X(COLL_READS) X(COLL_WRITES) X(NB_READS) X(NB_WRITES) \
    IOTIDE_PNETCDF_FORMS(X, PUT) X(PUT_VARD) IOTIDE_PNETCDF_FORMS(X, GET) X(GET_VARD)    \
    IOTIDE_PNETCDF_FORMS(X, IPUT) IOTIDE_PNETCDF_FORMS(X, IGET) IOTIDE_PNETCDF_FORMS(X, BPUT)
/* clang-format on */

enum { IOTIDE_H5F_USE_MPIIO, IOTIDE_H5F_COUNT };

#define IOTIDE_H5D_ENUM(name) IOTIDE_H5D_##name,
enum { IOTIDE_H5D_COUNTERS(IOTIDE_H5D_ENUM) IOTIDE_H5D_COUNT };

#define IOTIDE_NC_FILE_ENUM(name) IOTIDE_NC_FILE_##name,
enum { IOTIDE_PNETCDF_FILE_COUNTERS(IOTIDE_NC_FILE_ENUM) IOTIDE_NC_FILE_COUNT };

#define IOTIDE_NC_VAR_ENUM(name) IOTIDE_NC_VAR_##name,
enum { IOTIDE_PNETCDF_VAR_COUNTERS(IOTIDE_NC_VAR_ENUM) IOTIDE_NC_VAR_COUNT };

#endif
