/* capsule.c: the Python object in which Arrow's consumers take a stream.
 *
 * Its destructor may run while an exception is on its way, which one written with ctypes would
 * spoil. The two functions are of Python's stable ABI, so this needs no Python to be built.
 */
#include <stdlib.h>

#include "iotide/api.h"
#include "iotide/arrow.h"

void *PyCapsule_New(void *pointer, const char *name, void (*destructor)(void *capsule));
void *PyCapsule_GetPointer(void *capsule, const char *name);
void *PyErr_NoMemory(void);

/* Takes over the stream, even if it fails. */
IOTIDE_API void *iotide_stream_capsule(struct ArrowArrayStream *stream);

static const char NAME[] = "arrow_array_stream";

static void destroy(void *capsule)
{
    struct ArrowArrayStream *stream = PyCapsule_GetPointer(capsule, NAME);
    if (stream->release)
        stream->release(stream);
    free(stream);
}

void *iotide_stream_capsule(struct ArrowArrayStream *stream)
{
    struct ArrowArrayStream *moved = malloc(sizeof *moved);
    void *capsule = moved ? PyCapsule_New(moved, NAME, destroy) : PyErr_NoMemory();
    if (moved && capsule) {
        *moved = *stream;
    } else {
        stream->release(stream);
        free(moved);
    }
    return capsule;
}
