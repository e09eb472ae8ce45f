/* pnetcdf.h: the layers PNETCDF_FILE and PNETCDF_VAR, with none of PnetCDF's or MPI's headers.
 *
 * PnetCDF answers questions from its copy of the header, with no I/O and no communication. So only
 * files are remembered, and a variable is looked up at each call, however its id was come by.
 */
#ifndef IOTIDE_RECORDER_WRAP_PNETCDF_PNETCDF_H
#define IOTIDE_RECORDER_WRAP_PNETCDF_PNETCDF_H

#include "recorder/wrap/library/dataset.h"
#include "schema/own_counters.h"

/* X(name, parameters); all return an int. An MPI handle, be it an int or a pointer, fits a word. */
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
/* Brings the file's bytes up to what the library has moved, in a call that is recorded. */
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

/* What a function's name says. */
struct iotide_pnetcdf_api {
    uint8_t form;
    uint8_t verb;     /* the counter of its form VAR */
    uint8_t mode;     /* INDEP_READS, or one of the five counters after it */
    bool is_list;     /* mput and mget: each argument is an array, with an entry a variable */
    bool is_flexible; /* the buffer is followed by a count and an MPI type */
};

enum { IOTIDE_PNETCDF_MOST_ARGUMENTS = 10 };

/* Makes a read or write. Every argument of those is an integer or a pointer, and so a word. */
int iotide_pnetcdf_transfer(struct iotide_pnetcdf_api api, const intptr_t *arguments);

#endif
