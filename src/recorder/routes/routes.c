#include "recorder/routes/routes.h"

#include "recorder/routes/mappings.h"
#include "recorder/routes/queue.h"
#include "recorder/routes/unfollowed_rings.h"

void iotide_routes_settle(enum iotide_settling settling)
{
    if (iotide_recorder() != &iotide_process_recorder)
        return;
    iotide_queues_settle(settling);
    iotide_mappings_settle(settling);
    if (settling != IOTIDE_SETTLE_CHEAPLY)
        iotide_rings_settle(settling == IOTIDE_SETTLE_FINALLY);
}

void iotide_routes_inherit(struct iotide_recorder *recorder, const struct iotide_journal *parent)
{
    iotide_queues_forget();
    iotide_rings_forget();
    iotide_mappings_inherit(recorder, parent);
}
