/* errno_name.h: "ENOENT" for ENOENT, or "E200" for a number that has no name here. */
#ifndef IOTIDE_BASE_ERRNO_NAME_H
#define IOTIDE_BASE_ERRNO_NAME_H

#include "base/units.h"

struct iotide_number iotide_errno_name(int number);

#endif
