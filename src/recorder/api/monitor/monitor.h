/* monitor.h: what the rest of the recorder tells the monitors of the public API. */
#ifndef IOTIDE_RECORDER_API_MONITOR_MONITOR_H
#define IOTIDE_RECORDER_API_MONITOR_MONITOR_H

/* At start-up: counts for the ancestors' monitors that include children. */
void iotide_monitors_join(void);
/* In the child. Its copy of a private monitor goes on for the child alone. */
void iotide_monitors_after_fork(void);

#endif
