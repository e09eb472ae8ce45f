/* counter_help.h: `iotide help counters`, made from the schema. */
#ifndef IOTIDE_CLI_COUNTER_HELP_H
#define IOTIDE_CLI_COUNTER_HELP_H

/* `names` are layers and counters, ended by NULL; none means all. Returns the exit status. */
int iotide_print_counter_help(char **names);

#endif
