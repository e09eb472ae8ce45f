/* cali_macros.h: cali.h has all that iotide offers of it. */
#include "cali.h"
