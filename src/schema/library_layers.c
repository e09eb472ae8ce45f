/* library_layers.c: expands the table of layers and the lists of own_counters.h into arrays. */
#include "schema/library_layers.h"

#include "base/error.h"
#include "schema/mpi_calls.h"
#include "schema/own_counters.h"

#define NAME(list, name, ...) #name,
#define NAMES(list) \
    static const char *const list##_NAMES[] = {IOTIDE_##list##_COUNTERS(list, NAME, NAME)};
IOTIDE_OWN_LISTS(NAMES)

/* clang-format off */
#define BIN(function, suffix, limit) function "_MSG_SIZE_AGG_" suffix,
#define PLAIN(id, ...) #id "_CALL_COUNT", #id "_TOTAL_TIME", #id "_MIN_TIME", #id "_MAX_TIME",
#define MESSAGE(id, ...) PLAIN(id, 0) #id "_TOTAL_BYTES", IOTIDE_MESSAGE_BINS(BIN, #id)
static const char *const APMPI_NAMES[] = {
    IOTIDE_MPI_MESSAGE_CALLS(MESSAGE) IOTIDE_MPI_SIZELESS_CALLS(PLAIN) "TOTAL_COMM_TIME", "IS_SUMMARY"};
/* clang-format on */
_Static_assert(IOTIDE_COUNT_OF(APMPI_NAMES) == IOTIDE_APMPI_COUNT, "every word has a name");
_Static_assert(IOTIDE_COUNT_OF(APMPI_NAMES) <= IOTIDE_MOST_OWN_COUNTERS, "the collector has room");

/* The macros that the last column of IOTIDE_LAYERS uses. */
#define KIND_BIT(identifier, name, counter) identifier = (int)(1u << IOTIDE_KIND_##identifier),
enum { IOTIDE_KINDS(KIND_BIT) };
#define OWN(list) .own = {list##_NAMES, IOTIDE_##list##_COUNT}
#define CALLS(bits) .is_library = true, .kinds = (uint32_t)(bits)
#define DATA .moves_data = true
#define SHAPES .has_shapes = true
#define OFFSETS .has_offsets = true
#define PLAIN_SIZES .has_plain_sizes = true
#define BACKEND .is_backend = true
#define TIMES_IN_NS .times_in_ns = true

#define DESCRIBE(identifier, name, role, ...) {.layer = IOTIDE_LAYER_##identifier, __VA_ARGS__},
static const struct iotide_library_layer LAYERS[] = {IOTIDE_LAYERS(DESCRIBE)};

const struct iotide_own_list *iotide_own_list_of(enum iotide_layer layer)
{
    static const struct iotide_own_list NONE;
    return layer < IOTIDE_LAYER_COUNT ? &LAYERS[layer].own : &NONE;
}

const struct iotide_library_layer *iotide_library_layer(enum iotide_layer layer)
{
    return layer < IOTIDE_LAYER_COUNT && LAYERS[layer].is_library ? &LAYERS[layer] : NULL;
}
