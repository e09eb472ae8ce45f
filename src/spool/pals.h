/* pals.h: the size of a launch by HPE's PALS, which no variable gives in its PMIx mode. */
#ifndef IOTIDE_SPOOL_PALS_H
#define IOTIDE_SPOOL_PALS_H

#include <stdint.h>

/* -1 unless PALS started this rank, and its description of the launch can be read. */
int64_t iotide_pals_size(char *const *environment, int64_t rank);

#endif
