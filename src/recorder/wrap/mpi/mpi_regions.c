/* mpi_regions.c: with IOTIDE_MPI_REGIONS, makes each of the program's MPI calls a region, through
 * api/regions/. It counts under no layer.
 */
#include "recorder/state/region_stack.h"
#include "recorder/wrap/mpi/mpi_library.h"

bool iotide_mpi_region_begin(const char *name)
{
    const struct iotide_recorder *recorder = iotide_recorder();
    if (!recorder ||
        !iotide_setting_number(&recorder->recording->settings, IOTIDE_SETTING_MPI_REGIONS))
        return false;
    const struct iotide_journal_slot *slot = iotide_slot_with_stack();
    /* What MPI, or a tool, calls on the program's behalf is part of the program's call. */
    if (!slot || iotide_region_at(slot->region)->kind == IOTIDE_REGION_MPI_CALL)
        return false;
    iotide_region_begin_as(IOTIDE_REGION_MPI_CALL, name, strlen(name));
    return true;
}

int iotide_mpi_region_end(bool is_region, int result)
{
    if (is_region)
        iotide_region_end(NULL);
    return result;
}
