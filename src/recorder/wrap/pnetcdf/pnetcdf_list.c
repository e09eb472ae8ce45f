/* pnetcdf_list.c: generates the GOT hooks for PnetCDF's 810 reads and writes. Each calls
 * iotide_pnetcdf_transfer(), which counts under PNETCDF_VAR, and locks and allocates.
 *
 * A name is ncmpi_VERB_FORM[_TYPE][_all]. The twelve typed functions differ only in what their
 * buffer points to, so they share one hook.
 */
#include "recorder/wrap/pnetcdf/pnetcdf.h"

/* clang-format off */
#define TYPES_BUT_TEXT(X, ...)                                                           \
    X(schar, __VA_ARGS__) X(uchar, __VA_ARGS__) X(short, __VA_ARGS__) X(ushort, __VA_ARGS__) \
    X(int, __VA_ARGS__) X(uint, __VA_ARGS__) X(long, __VA_ARGS__) X(float, __VA_ARGS__)  \
    X(double, __VA_ARGS__) X(longlong, __VA_ARGS__) X(ulonglong, __VA_ARGS__)

/* The arguments after the file: those of the verb's kind, of the form, and of the buffer. */
#define BEFORE_BLOCKING(X) X(variable)
#define BEFORE_REQUEST(X) X(variable)
#define BEFORE_LIST(X) X(number) X(variables)
#define SELECTION_var(X)
#define SELECTION_var1(X) X(start)
#define SELECTION_vara(X) X(start) X(count)
#define SELECTION_vars(X) X(start) X(count) X(stride)
#define SELECTION_varm(X) X(start) X(count) X(stride) X(map)
#define SELECTION_varn(X) X(number) X(starts) X(counts)
#define SELECTION_vard(X) X(file_type)
#define BUFFER_0(X) X(buffer)
#define BUFFER_1(X) X(buffer) X(buffer_count) X(buffer_type)
#define AFTER_BLOCKING(X)
#define AFTER_REQUEST(X) X(request)
#define AFTER_LIST(X)

enum { IS_BLOCKING, IS_REQUEST, IS_LIST };

#define PARAMETER(name) , intptr_t name
#define ARGUMENT(name) , name
#define ARGS(X, kind, form, flexible) \
    BEFORE_##kind(X) SELECTION_##form(X) BUFFER_##flexible(X) AFTER_##kind(X)

#define WRAPPER(name, form, flexible, kind, counter, mode)                                       \
    IOTIDE_GOT_HOOK(pnetcdf, int, name, (intptr_t file ARGS(PARAMETER, kind, form, flexible)))   \
    {                                                                                            \
        return iotide_pnetcdf_transfer(                                                          \
            (struct iotide_pnetcdf_api){IOTIDE_NC_##form, IOTIDE_NC_VAR_##counter##_VAR,         \
                                        IOTIDE_NC_VAR_##mode, IS_##kind == IS_LIST, flexible},   \
            (intptr_t[IOTIDE_PNETCDF_MOST_ARGUMENTS]){file ARGS(ARGUMENT, kind, form, flexible)}); \
    }
#define ALIAS(type, stem, all) IOTIDE_GOT_HOOK_ALIAS(pnetcdf, stem##_##type##all, stem##_text##all);

#define UNTYPED(form, verb, all, ...) WRAPPER(ncmpi_##verb##_##form##all, form, 1, __VA_ARGS__)
#define TYPED(form, verb, all, ...)                                  \
    UNTYPED(form, verb, all, __VA_ARGS__)                            \
    WRAPPER(ncmpi_##verb##_##form##_text##all, form, 0, __VA_ARGS__) \
    TYPES_BUT_TEXT(ALIAS, ncmpi_##verb##_##form, all)

/* The forms that each kind of verb has. */
#define FORMS_LIST(...)                                                         \
    TYPED(var, __VA_ARGS__) TYPED(var1, __VA_ARGS__) TYPED(vara, __VA_ARGS__) \
    TYPED(vars, __VA_ARGS__) TYPED(varm, __VA_ARGS__)
#define FORMS_REQUEST(...) FORMS_LIST(__VA_ARGS__) TYPED(varn, __VA_ARGS__)
#define FORMS_BLOCKING(...) FORMS_REQUEST(__VA_ARGS__) UNTYPED(vard, __VA_ARGS__)
#define VERB(verb, all, kind, counter, mode) FORMS_##kind(verb, all, kind, counter, mode)

VERB(put,  ,     BLOCKING, PUT,  INDEP_WRITES)
VERB(get,  ,     BLOCKING, GET,  INDEP_READS)
VERB(put,  _all, BLOCKING, PUT,  COLL_WRITES)
VERB(get,  _all, BLOCKING, GET,  COLL_READS)
VERB(iput, ,     REQUEST,  IPUT, NB_WRITES)
VERB(bput, ,     REQUEST,  BPUT, NB_WRITES)
VERB(iget, ,     REQUEST,  IGET, NB_READS)
VERB(mput, ,     LIST,     PUT,  INDEP_WRITES)
VERB(mget, ,     LIST,     GET,  INDEP_READS)
VERB(mput, _all, LIST,     PUT,  COLL_WRITES)
VERB(mget, _all, LIST,     GET,  COLL_READS)
/* clang-format on */
