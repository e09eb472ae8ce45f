/* parts.h: forwards to formats/parts/parts.h. */
#include "formats/parts/parts.h"
