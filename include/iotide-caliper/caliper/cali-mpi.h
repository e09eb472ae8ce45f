/* cali-mpi.h: cali.h has all that iotide offers of it. */
#include "cali.h"
