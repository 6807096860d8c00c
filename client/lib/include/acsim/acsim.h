/* libacsim: the host API of the emulated NPUs.
 *
 * The first call connects to the user's acsimd, starting one if none answers. Every call is safe from any thread.
 * A call that fails changes nothing, unless it says otherwise, and leaves a sentence for acsim_last_error().
 * Handles are checked and never reused, so a stale one gives ACSIM_ERR_HANDLE. */
#ifndef ACSIM_ACSIM_H
#define ACSIM_ACSIM_H

#include <acsim/builtin.h>
#include <acsim/soc.h>

ACSIM_BEGIN_C

/* The values are those of Code in acsim.proto. */
#define ACSIM_ERRORS(X)                                                                                                \
    X(ARGUMENT, 1)      /* a value that the call does not accept */                                                    \
    X(HANDLE, 2)        /* stale, or of another kind */                                                                \
    X(RANGE, 3)         /* bytes that are not inside one allocation or region */                                       \
    X(NO_MEMORY, 4)     /* device memory, or the host's */                                                             \
    X(LIMIT, 5)         /* past a limit of docs/limits.md */                                                           \
    X(UNSUPPORTED, 6)   /* acsim does not implement it */                                                              \
    X(KERNEL, 7)        /* work on the stream had an error finding */                                                  \
    X(REMOTE_ACCESS, 8) /* the peer's side refused a transfer */                                                       \
    X(PEER_LOST, 9)     /* a rank that the call needs has gone */                                                      \
    X(TIMEOUT, 10)      /* what was awaited has not happened yet */                                                    \
    X(QUEUE_FULL, 11)   /* commit, then post again */                                                                  \
    X(DEADLOCK, 12)     /* the wait could never end */                                                                 \
    X(MISMATCH, 13)     /* the ranks disagree about a call */                                                          \
    X(DAEMON, 14)       /* acsimd cannot be reached */                                                                 \
    X(VERSION, 15)      /* acsimd speaks another version of the protocol */                                            \
    X(PROTOCOL, 16)     /* a malformed message */                                                                      \
    X(FORKED, 17)       /* the process was forked after its first call */

#define ACSIM_AS_STATUS(name, value) ACSIM_ERR_##name = (value),
typedef enum acsim_status { ACSIM_OK = 0, ACSIM_ERRORS(ACSIM_AS_STATUS) } acsim_status;
#undef ACSIM_AS_STATUS

typedef struct acsim_device acsim_device;
typedef struct acsim_stream acsim_stream;
typedef struct acsim_event acsim_event;
/* A device address. It is the same in every process, and inside a kernel it is a plain pointer. */
typedef uint64_t acsim_addr;

/* For any `timeout_ms`. A timeout of 0 only tests. */
#define ACSIM_FOREVER UINT32_MAX

/* Why this thread's last failing call failed. Valid until its next one. */
ACSIM_API const char *acsim_last_error(void);
ACSIM_API const char *acsim_version(void);

/* The status to leave with: 66 for 0 once this process has had an error finding. exit() and returning from main do
 * this by themselves; call it before _exit. */
ACSIM_API int acsim_exit_status(int status);

/* Devices */

ACSIM_API acsim_status acsim_device_count(uint32_t *count);
/* Opens device `index` as the part `soc` ("Ascend910B3", "dav-3510"), or with NULL as acsim_soc_default(). Each open
 * is a rank of its own, which owns whatever is made through it. */
ACSIM_API acsim_status acsim_device_open(uint32_t index, const char *soc, acsim_device **device);
/* Waits for the device's streams, then releases all that it owns, even if that work failed. */
ACSIM_API acsim_status acsim_device_close(acsim_device *device);
/* Either result may be NULL. */
ACSIM_API acsim_status acsim_device_describe(acsim_device *device, uint32_t *index, const acsim_soc **soc);
/* acsim_synchronize for each of its streams; gives the first failure. */
ACSIM_API acsim_status acsim_device_synchronize(acsim_device *device);

/* Memory */

/* The address is a multiple of 512, and the contents are undefined. */
ACSIM_API acsim_status acsim_malloc(acsim_device *device, size_t size, acsim_addr *address);
/* Does not wait for queued work. Registrations of the memory stop working. */
ACSIM_API acsim_status acsim_free(acsim_addr address);
/* All devices draw on one budget. */
ACSIM_API acsim_status acsim_memory_usage(uint64_t *used, uint64_t *budget);
/* Finds the allocation of this process that holds `address`, without asking acsimd. Any result may be NULL. */
ACSIM_API acsim_status acsim_memory_find(acsim_addr address, acsim_addr *base, size_t *size, uint32_t *device_index);
/* Whether `pointer` is in the window of device addresses at all, live or not. */
ACSIM_API bool acsim_is_device_pointer(const void *pointer);

/* These are done on return, and wait for no stream.
 * ACSIM_ERR_RANGE: the device bytes are not inside one allocation. */
ACSIM_API acsim_status acsim_write(acsim_addr dst, const void *src, size_t size);
ACSIM_API acsim_status acsim_read(void *dst, acsim_addr src, size_t size);
ACSIM_API acsim_status acsim_copy(acsim_addr dst, acsim_addr src, size_t size);
ACSIM_API acsim_status acsim_fill(acsim_addr dst, uint8_t byte, size_t size);

/* Streams. Each runs its work in order; calls that queue work return at once. */

ACSIM_API acsim_status acsim_stream_create(acsim_device *device, acsim_stream **stream);
/* Waits for the stream's work, then destroys it, even if that work failed. */
ACSIM_API acsim_status acsim_stream_destroy(acsim_stream *stream);
/* Waits for all that is queued. Gives the first failure of that work since the last synchronisation. */
ACSIM_API acsim_status acsim_synchronize(acsim_stream *stream);
ACSIM_API acsim_status acsim_synchronize_for(acsim_stream *stream, uint32_t timeout_ms);

/* Keep host memory valid and untouched until the stream is synchronised. Ranges are checked as above. */
ACSIM_API acsim_status acsim_write_async(acsim_stream *stream, acsim_addr dst, const void *src, size_t size);
ACSIM_API acsim_status acsim_read_async(acsim_stream *stream, void *dst, acsim_addr src, size_t size);
ACSIM_API acsim_status acsim_copy_async(acsim_stream *stream, acsim_addr dst, acsim_addr src, size_t size);
ACSIM_API acsim_status acsim_fill_async(acsim_stream *stream, acsim_addr dst, uint8_t byte, size_t size);

/* Queues a kernel that is linked into this program. Its cores run on threads of this process. */
ACSIM_API acsim_status acsim_launch(acsim_stream *stream, const acsim_kernel *kernel);
/* Queues a kernel of <acsim/builtin.h>, which runs in acsimd. `args` is copied; its values are checked when it runs. */
ACSIM_API acsim_status acsim_launch_builtin(acsim_stream *stream, const char *name, const void *args, size_t args_size);

/* Queues a call of `function` on a thread of this process. `args` is copied. The function is host code: it may block
 * for any time without counting as a deadlock, but must not wait for its own stream. */
ACSIM_API acsim_status acsim_call_async(acsim_stream *stream, void (*function)(const void *args), const void *args,
                                        size_t args_size);

/* Events. One that was never recorded counts as reached. */

ACSIM_API acsim_status acsim_event_create(acsim_device *device, acsim_event **event);
/* Waits already queued on it still end when its record is reached. */
ACSIM_API acsim_status acsim_event_destroy(acsim_event *event);
/* The event is reached when the stream has done what is queued so far. */
ACSIM_API acsim_status acsim_event_record(acsim_event *event, acsim_stream *stream);
/* Later work on the stream waits for the event's latest record. */
ACSIM_API acsim_status acsim_stream_wait(acsim_stream *stream, acsim_event *event);
/* Waits for the latest record. `reached_ns`, which may be NULL, gets the monotonic time of that; 0 if never recorded.
 */
ACSIM_API acsim_status acsim_event_synchronize(acsim_event *event, uint32_t timeout_ms, uint64_t *reached_ns);

ACSIM_END_C

#include <acsim/ranks.h>
#include <acsim/sharing.h>

#endif
