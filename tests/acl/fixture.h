/* A daemon, device 0 set, a stream and a counter in device memory. */
#ifndef ACL_FIXTURE_H
#define ACL_FIXTURE_H

#include "support/process.h"

#include <acl/acl.h>
#include <acsim/acl_bridge.h>
#include <criterion/criterion.h>
#include <string.h>

ACSIM_BEGIN_C

extern aclrtStream stream;
extern uint32_t *counter; /* starts at 0 */

/* Fails the test unless `result` is `expected`. */
void check_result(aclError result, aclError expected, const char *call, int line);

void acl_start(void);
void acl_stop(void);

void *device_bytes(size_t size);
void *pinned_bytes(size_t size);
uint32_t read_word(const uint32_t *word);

/* Launches a kernel that appends a decimal digit to the counter, so that its value spells the order of the launches. */
aclError append_digit(aclrtStream on, uint32_t digit);
/* Launches a kernel that has an error finding. */
aclError launch_failing_kernel(aclrtStream on);

/* Holds up the stream's later work until open_gate. */
void close_gate(aclrtStream on);
void open_gate(void);

/* Whether a finding of this test so far has `fragment` in it. */
bool reported(const char *fragment);

/* Runs `body` on a new thread, to its end. */
void on_another_thread(void (*body)(void));

ACSIM_END_C

#define GIVES(code, call) check_result(call, code, #call, __LINE__)
#define OK(call) GIVES(ACL_SUCCESS, call)

#endif
