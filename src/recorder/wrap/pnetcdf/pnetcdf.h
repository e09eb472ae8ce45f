/* pnetcdf.h: the layers PNETCDF_FILE and PNETCDF_VAR, declared without PnetCDF's or MPI's headers.
 *
 * PnetCDF answers queries from its cached file header, with no I/O and no communication. Only files
 * are therefore remembered; a variable is looked up at each call, however the program got its id.
 */
#ifndef IOTIDE_RECORDER_WRAP_PNETCDF_PNETCDF_H
#define IOTIDE_RECORDER_WRAP_PNETCDF_PNETCDF_H

#include "recorder/wrap/library/dataset.h"
#include "schema/own_counters.h"

/* X(name, parameters); all return an int. An MPI handle, int or pointer, fits in an intptr_t. */
#define IOTIDE_PNETCDF_FUNCTIONS(X)                                  \
    X(ncmpi_inq_dimlen, (int, int, int64_t *))                       \
    X(ncmpi_inq_get_size, (int, int64_t *))                          \
    X(ncmpi_inq_put_size, (int, int64_t *))                          \
    X(ncmpi_inq_unlimdim, (int, int *))                              \
    X(ncmpi_inq_var, (int, int, char *, int *, int *, int *, int *)) \
    X(PMPI_Type_size_x, (intptr_t, int64_t *))                       \
    X(PMPI_Type_c2f, (intptr_t))

#define IOTIDE_PNETCDF_FIELD(name, parameters) int(*name) parameters;

struct iotide_pnetcdf {
    IOTIDE_PNETCDF_FUNCTIONS(IOTIDE_PNETCDF_FIELD)
};

struct iotide_pnetcdf_call {
    struct iotide_call timed;
    iotide_function *real;
    const struct iotide_pnetcdf *pnetcdf; /* NULL if this copy cannot be recorded */
    int ncid;
    iotide_ref file; /* 0 unless `ncid` is known to be open */
};

/* A wrapper's first statement. A call on an unknown file is not timed; an open passes -1. */
void iotide_pnetcdf_begin(struct iotide_pnetcdf_call *call, enum iotide_layer layer, int ncid);
/* Updates the file's byte counters from PnetCDF's own totals. The call must be recorded. */
void iotide_pnetcdf_count_file_bytes(const struct iotide_pnetcdf_call *call);

/* In the order of IOTIDE_PNETCDF_FORMS. */
enum iotide_pnetcdf_form {
    IOTIDE_NC_var,
    IOTIDE_NC_var1,
    IOTIDE_NC_vara,
    IOTIDE_NC_vars,
    IOTIDE_NC_varm,
    IOTIDE_NC_varn,
    IOTIDE_NC_vard,
};

/* What a read or write function's name says about it. */
struct iotide_pnetcdf_api {
    uint8_t form;
    uint8_t verb;     /* the verb's counter for the form VAR */
    uint8_t mode;     /* INDEP_READS, or one of the five counters after it */
    bool is_list;     /* mput and mget: each argument is an array, with an entry a variable */
    bool is_flexible; /* the buffer is followed by a count and an MPI type */
};

enum { IOTIDE_PNETCDF_MOST_ARGUMENTS = 10 };

/* Makes and counts a read or write. Every argument is an integer or a pointer. */
int iotide_pnetcdf_transfer(struct iotide_pnetcdf_api api, const intptr_t *arguments);

#endif
