/* Joining a group in two steps, for a thread that stands for several ranks. */
#ifndef LIB_GROUP_H
#define LIB_GROUP_H

#include <acsim/acsim.h>

/* Does not wait for the other ranks. Whatever needs one that has yet to join waits for it then. */
acsim_status group_join_at_once(acsim_device *device, const char *name, uint32_t rank, uint32_t size,
                                acsim_group **group);
/* Waits until all have joined, and gives each rank's device. */
acsim_status group_devices(acsim_group *group, uint32_t timeout_ms, uint32_t *indexes);

#endif
