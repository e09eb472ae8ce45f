/* pnetcdf_variables.c: counts the opens, reads and writes of PnetCDF's variables under PNETCDF_VAR.
 * The hooks lock and allocate, so they are not async-signal-safe.
 */
#include <stdlib.h>

#include "recorder/wrap/pnetcdf/pnetcdf.h"

enum { LONGEST_NAME = 256, OUT_OF_RANGE = -60, MPICH_NO_TYPE = 0x0c000000, ABI_NO_TYPE = 0x200 };

struct variable {
    int id, dimensions;
    uint64_t element_size;
};

/* Looks up a variable, and makes it the stopped call's object. Returns false for a bad id. */
static bool find_variable(struct iotide_pnetcdf_call *call, int id, struct variable *variable)
{
    /* By nc_type, from NC_NAT to NC_UINT64. */
    static const uint8_t SIZES[] = {0, 1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8};
    char name[LONGEST_NAME + 1] = "";
    int type = 0, dimensions = 0;
    if (id < 0 || call->pnetcdf->ncmpi_inq_var(call->ncid, id, name, &type, &dimensions, 0, 0) != 0)
        return false;
    *variable =
        (struct variable){id, dimensions, (size_t)type < IOTIDE_COUNT_OF(SIZES) ? SIZES[type] : 0};
    call->timed.file = iotide_object_within(&call->timed, call->file, name);
    return true;
}

struct pnetcdf_extent {
    uint64_t points, records; /* points are those of one record */
    bool has_records;
};

static struct pnetcdf_extent extent_of(const struct iotide_pnetcdf_call *call,
                                       const struct variable *variable)
{
    struct pnetcdf_extent extent = {.points = 1, .records = 1};
    int *dimensions = calloc((size_t)variable->dimensions + 1, sizeof *dimensions), unlimited = -1;
    if (!dimensions)
        return (struct pnetcdf_extent){0};
    call->pnetcdf->ncmpi_inq_unlimdim(call->ncid, &unlimited);
    call->pnetcdf->ncmpi_inq_var(call->ncid, variable->id, NULL, NULL, NULL, dimensions, NULL);
    for (int i = 0; i < variable->dimensions; i++) {
        int64_t length = 0;
        call->pnetcdf->ncmpi_inq_dimlen(call->ncid, dimensions[i], &length);
        *(dimensions[i] == unlimited ? &extent.records : &extent.points) *= (uint64_t)length;
        extent.has_records |= dimensions[i] == unlimited;
    }
    free(dimensions);
    return extent;
}

/* The record's own counters, with the variable described in them if it is new or `is_open`. */
static uint64_t *counters_of(const struct iotide_pnetcdf_call *call,
                             struct iotide_journal_record *record, const struct variable *variable,
                             bool is_open)
{
    uint64_t *counters = iotide_own_counters(&call->timed, record, IOTIDE_NC_VAR_COUNT);
    if (!iotide_is_one_dataset(&call->timed, record)) {
        counters[IOTIDE_NC_VAR_NDIMS] = counters[IOTIDE_NC_VAR_NPOINTS] = UINT64_MAX;
        counters[IOTIDE_NC_VAR_DATATYPE_SIZE] = UINT64_MAX;
    } else if (is_open || !counters[IOTIDE_NC_VAR_FILE_REC_ID]) {
        struct pnetcdf_extent extent = extent_of(call, variable);
        counters[IOTIDE_NC_VAR_FILE_REC_ID] = call->file;
        counters[IOTIDE_NC_VAR_NDIMS] = (uint64_t)variable->dimensions;
        counters[IOTIDE_NC_VAR_NPOINTS] = extent.points;
        counters[IOTIDE_NC_VAR_DATATYPE_SIZE] = variable->element_size;
        counters[IOTIDE_NC_VAR_IS_RECORD_VAR] = extent.has_records;
    }
    return counters;
}

static int end_open(struct iotide_pnetcdf_call *call, const int *id, int result)
{
    if (!iotide_call_stop(&call->timed))
        return result;
    int saved_errno = errno;
    struct variable variable;
    if (result == 0 && id && find_variable(call, *id, &variable))
        counters_of(call, iotide_count_call(&call->timed, IOTIDE_KIND_OPEN, 0), &variable, true);
    iotide_call_finish(&call->timed);
    errno = saved_errno;
    return result;
}

IOTIDE_GOT_HOOK(pnetcdf, int, ncmpi_def_var,
                (int ncid, const char *name, int type, int rank, const int *dimensions, int *id))
{
    struct iotide_pnetcdf_call call;
    iotide_pnetcdf_begin(&call, IOTIDE_LAYER_PNETCDF_VAR, ncid);
    return end_open(&call, id,
                    IOTIDE_IMPORTED(call, ncmpi_def_var)(ncid, name, type, rank, dimensions, id));
}

IOTIDE_GOT_HOOK(pnetcdf, int, ncmpi_inq_varid, (int ncid, const char *name, int *id))
{
    struct iotide_pnetcdf_call call;
    iotide_pnetcdf_begin(&call, IOTIDE_LAYER_PNETCDF_VAR, ncid);
    return end_open(&call, id, IOTIDE_IMPORTED(call, ncmpi_inq_varid)(ncid, name, id));
}

/* Asking for the size of MPI_DATATYPE_NULL would end the job. Open MPI numbers it 0. */
static bool is_no_type(const struct iotide_pnetcdf *pnetcdf, intptr_t type)
{
    return !type || (uint32_t)type == MPICH_NO_TYPE || type == ABI_NO_TYPE ||
           (pnetcdf->PMPI_Type_c2f && pnetcdf->PMPI_Type_c2f(type) == 0);
}

static uint64_t size_of_type(const struct iotide_pnetcdf *pnetcdf, intptr_t type)
{
    int64_t size = 0;
    if (pnetcdf->PMPI_Type_size_x && !is_no_type(pnetcdf, type))
        pnetcdf->PMPI_Type_size_x(type, &size);
    return size > 0 ? (uint64_t)size : 0;
}

static uint64_t product(const int64_t *counts, int dimensions)
{
    uint64_t points = 1;
    for (int i = 0; i < dimensions; i++)
        points *= counts ? (uint64_t)counts[i] : 0;
    return points;
}

/* A shape holds five dimensions; a variable with more keeps its last five. */
static void set_dimensions(struct iotide_access_shape *shape, int dimensions, const int64_t *counts,
                           const int64_t *strides, bool is_strided)
{
    int first = dimensions > IOTIDE_SHAPE_DIMENSIONS ? dimensions - IOTIDE_SHAPE_DIMENSIONS : 0;
    for (int i = first; counts && i < dimensions; i++) {
        shape->lengths[i - first] = (uint64_t)counts[i];
        shape->strides[i - first] = strides ? (uint64_t)strides[i] : is_strided;
    }
}

static uint64_t points_in_list(int count, const int64_t *const *counts, int dimensions)
{
    uint64_t points = 0;
    for (int i = 0; i < count; i++)
        points += counts && counts[i] ? product(counts[i], dimensions) : 1;
    return points;
}

/* `selection` is the form's own arguments: start, count, stride; number, starts, counts; or type.
 */
static struct iotide_access_shape shape_of(const struct iotide_pnetcdf_call *call,
                                           const struct variable *variable,
                                           enum iotide_pnetcdf_form form, const intptr_t *selection)
{
    struct iotide_access_shape shape = {.bytes = variable->element_size};
    if (form == IOTIDE_NC_var) {
        struct pnetcdf_extent extent = extent_of(call, variable);
        shape.bytes *= extent.points * extent.records;
    } else if (form == IOTIDE_NC_varn) {
        shape.bytes *=
            points_in_list((int)selection[0], (void *)selection[2], variable->dimensions);
    } else if (form == IOTIDE_NC_vard) {
        shape.bytes = size_of_type(call->pnetcdf, selection[0]);
    } else if (form != IOTIDE_NC_var1) {
        const int64_t *counts = (void *)selection[1];
        bool is_strided = form != IOTIDE_NC_vara;
        shape.bytes *= product(counts, variable->dimensions);
        set_dimensions(&shape, variable->dimensions, counts,
                       is_strided ? (void *)selection[2] : NULL, is_strided);
    }
    return shape;
}

/* How many arguments lie between the variable and the buffer. */
static const uint8_t SELECTION_LENGTHS[] = {
    [IOTIDE_NC_var1] = 1, [IOTIDE_NC_vara] = 2, [IOTIDE_NC_vars] = 3,
    [IOTIDE_NC_varm] = 4, [IOTIDE_NC_varn] = 3, [IOTIDE_NC_vard] = 1,
};

/* A rank may join a collective call with an empty buffer, whatever selection it passes. */
static bool has_empty_buffer(const struct iotide_pnetcdf *pnetcdf, struct iotide_pnetcdf_api api,
                             const intptr_t *selection)
{
    const intptr_t *buffer = selection + SELECTION_LENGTHS[api.form];
    return api.is_flexible && !api.is_list && buffer[1] == 0 && !is_no_type(pnetcdf, buffer[2]);
}

static void count_variable(struct iotide_pnetcdf_call *call, struct iotide_pnetcdf_api api, int id,
                           const intptr_t *selection, bool failed)
{
    struct variable variable;
    if (!find_variable(call, id, &variable))
        return;
    struct iotide_access_shape shape = {0};
    if (!failed && !has_empty_buffer(call->pnetcdf, api, selection))
        shape = shape_of(call, &variable, api.form, selection);
    enum iotide_kind direction = (api.mode - IOTIDE_NC_VAR_INDEP_READS) % 2;
    struct iotide_journal_record *record =
        iotide_count_shaped(&call->timed, direction, &shape, failed);
    uint64_t *counters = counters_of(call, record, &variable, false);
    counters[api.mode]++;
    counters[api.verb + api.form]++;
}

static void count_list(const struct iotide_pnetcdf_call *call, struct iotide_pnetcdf_api api,
                       const intptr_t *arguments, bool failed)
{
    int count = (int)arguments[1];
    const int *ids = (void *)arguments[2];
    for (int i = 0; ids && i < count; i++) {
        struct iotide_pnetcdf_call share = *call;
        share.timed = iotide_call_share(&call->timed, (size_t)i, (size_t)count);
        intptr_t selection[IOTIDE_PNETCDF_MOST_ARGUMENTS] = {0};
        for (int part = 0; !failed && part < SELECTION_LENGTHS[api.form]; part++) {
            const intptr_t *array = (void *)arguments[3 + part];
            selection[part] = array ? array[i] : 0;
        }
        count_variable(&share, api, ids[i], selection, failed);
    }
}

/* A function that takes fewer arguments ignores the rest. */
typedef int transfer_function(intptr_t, intptr_t, intptr_t, intptr_t, intptr_t, intptr_t, intptr_t,
                              intptr_t, intptr_t, intptr_t);

int iotide_pnetcdf_transfer(struct iotide_pnetcdf_api api, const intptr_t *arguments)
{
    struct iotide_pnetcdf_call call;
    iotide_pnetcdf_begin(&call, IOTIDE_LAYER_PNETCDF_VAR, (int)arguments[0]);
    int result = ((transfer_function *)call.real)(
        arguments[0], arguments[1], arguments[2], arguments[3], arguments[4], arguments[5],
        arguments[6], arguments[7], arguments[8], arguments[9]);
    if (!iotide_call_stop(&call.timed))
        return result;
    int saved_errno = errno;
    /* A value that does not fit its type is reported, but the transfer is made. */
    bool failed = result != 0 && result != OUT_OF_RANGE;
    if (api.is_list)
        count_list(&call, api, arguments, failed);
    else
        count_variable(&call, api, (int)arguments[1], arguments + 2, failed);
    iotide_pnetcdf_count_file_bytes(&call);
    iotide_call_finish(&call.timed);
    errno = saved_errno;
    return result;
}
