/* rebind.h: points every import of a foreign wrapper's name at its thunk, now and in objects that
 * are loaded later. A program with none of those libraries is left as it is.
 */
#ifndef IOTIDE_RECORDER_TRACK_GOT_REBIND_H
#define IOTIDE_RECORDER_TRACK_GOT_REBIND_H

/* From a constructor. Unless this library precedes libc, libc's names are rebound too. */
void iotide_got_start(void);
/* The same at any later time, from any thread. */
void iotide_got_attach(void);

#endif
