/* monitor.h: what the rest of the recorder tells the monitors of the public API.
 *
 * These functions are called through wrap/hooks.c. iotide_monitors_join() may lock and allocate;
 * iotide_monitors_after_fork() does neither.
 */
#ifndef IOTIDE_RECORDER_API_MONITOR_MONITOR_H
#define IOTIDE_RECORDER_API_MONITOR_MONITOR_H

/* At start-up: joins the monitors of ancestor processes that include their children. */
void iotide_monitors_join(void);
/* For the child of a fork. The child's copy of a private monitor continues for the child alone. */
void iotide_monitors_after_fork(void);

#endif
