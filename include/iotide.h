/* iotide.h: what a program can call to see and to describe its own I/O. Link with -liotide. */
#ifndef IOTIDE_H
#define IOTIDE_H

#include "iotide/api.h"
#include "iotide/monitor.h"
#include "iotide/operation.h"
#include "iotide/record.h"
#include "iotide/region.h"

#endif
