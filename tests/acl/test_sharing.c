/* Peer access, IPC memory, notifies and stream signals, mostly between two processes. */
#include "service/ranks.h"

#include <acl/acl.h>
#include <acsim/acl_bridge.h>
#include <criterion/criterion.h>
#include <sys/socket.h>

TestSuite(sharing, .init = daemon_start, .fini = daemon_stop, .timeout = 60);

#define OK(call) REQUIRE((call) == ACL_SUCCESS)

enum { KEY_SIZE = 65 };

struct side {
    void (*body)(int peer, aclrtStream stream);
    int device;
    int socket;
};

static int side_main(void *argument)
{
    const struct side *side = argument;
    aclrtStream stream;
    REQUIRE(freopen("errors", "a", stderr));
    setbuf(stderr, NULL);
    OK(aclrtSetDevice(side->device));
    OK(aclrtCreateStream(&stream));
    side->body(side->socket, stream);
    return 0;
}

/* Runs one on device 0 and the other on device 1, with a socket between them. Gives their standard error. */
static const char *run_pair(void (*first)(int, aclrtStream), void (*second)(int, aclrtStream))
{
    int sockets[2];
    cr_assert(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, sockets) == 0);
    pid_t children[] = {start_child(side_main, &(struct side){first, 0, sockets[0]}),
                        second ? start_child(side_main, &(struct side){second, 1, sockets[1]}) : 0};
    int failures = wait_for_child(children[0]) + (second ? wait_for_child(children[1]) : 0);
    const char *errors = run_command("cat errors").output;
    cr_expect(failures == 0, "%s", errors);
    return errors;
}

#define TELL(peer, value) REQUIRE(write(peer, &(value), sizeof(value)) == sizeof(value))
#define HEAR(peer, value) REQUIRE(read(peer, &(value), sizeof(value)) == sizeof(value))

static uint64_t *new_words(void)
{
    void *words;
    OK(aclrtMalloc(&words, 64, ACL_MEM_MALLOC_HUGE_FIRST));
    OK(aclrtMemset(words, 64, 0, 64));
    return words;
}

static uint64_t word_at(const uint64_t *device)
{
    uint64_t word;
    OK(aclrtMemcpy(&word, sizeof word, device, sizeof word, ACL_MEMCPY_DEVICE_TO_HOST));
    return word;
}

static void store_42(const void *word)
{
    acsim_gm_store_uncached(*(uint64_t *const *)word, 8, 42);
}

static aclError store_from_kernel(uint64_t *word, aclrtStream stream)
{
    OK(acsim_acl_launch(stream, &(acsim_kernel){"store", store_42, &word, sizeof word, 1}));
    return aclrtSynchronizeStream(stream);
}

static void export_and_await(int peer, aclrtStream stream)
{
    char memory_key[KEY_SIZE], notify_key[KEY_SIZE];
    int32_t pid;
    aclrtNotify notify;
    uint64_t *words = new_words();
    OK(aclrtIpcMemGetExportKey(words + 1, 8, memory_key, KEY_SIZE, ACL_RT_IPC_MEM_EXPORT_FLAG_DEFAULT));
    OK(aclrtCreateNotify(&notify, ACL_NOTIFY_DEFAULT));
    OK(aclrtNotifyGetExportKey(notify, notify_key, KEY_SIZE, ACL_RT_NOTIFY_EXPORT_FLAG_DISABLE_PID_VALIDATION));
    TELL(peer, memory_key);
    HEAR(peer, pid);
    OK(aclrtIpcMemSetImportPid(memory_key, &pid, 1));
    TELL(peer, notify_key);

    OK(aclrtWaitAndResetNotify(notify, stream, 0));
    OK(aclrtSynchronizeStream(stream));
    REQUIRE(word_at(words) == 0 && word_at(words + 1) == 42);
    OK(aclrtIpcMemClose(memory_key));
    TELL(peer, pid);
    HEAR(peer, pid);
}

static void import_and_store(int peer, aclrtStream stream)
{
    char memory_key[KEY_SIZE], notify_key[KEY_SIZE];
    int32_t pid;
    void *word;
    aclrtNotify notify;
    HEAR(peer, memory_key);
    REQUIRE(aclrtIpcMemImportByKey(&word, memory_key, 0) == ACL_ERROR_RT_DRV_INTERNAL_ERROR);
    OK(aclrtDeviceGetBareTgid(&pid));
    TELL(peer, pid);
    HEAR(peer, notify_key);

    OK(aclrtIpcMemImportByKey(&word, memory_key, ACL_RT_IPC_MEM_IMPORT_FLAG_ENABLE_PEER_ACCESS));
    OK(aclrtNotifyImportByKey(&notify, notify_key, 0));
    OK(store_from_kernel(word, stream));
    OK(aclrtIpcMemClose(memory_key));
    REQUIRE(aclrtMemset(word, 8, 0, 8) != ACL_SUCCESS);
    OK(aclrtRecordNotify(notify, stream));
    OK(aclrtSynchronizeStream(stream));
    HEAR(peer, pid);
    REQUIRE(aclrtIpcMemImportByKey(&word, memory_key, 0) != ACL_SUCCESS);
    OK(aclrtDestroyNotify(notify));
    TELL(peer, pid);
}

Test(sharing, an_admitted_process_writes_exported_memory_and_records_a_notify)
{
    const char *errors = run_pair(export_and_await, import_and_store);
    expect_text(errors, "not on the exporter's list of pids [remote-access]");
    cr_expect(!strstr(errors, "still had it imported") && !strstr(errors, "error:"), "%s", errors);
}

static void close_too_early(int peer, aclrtStream stream)
{
    char key[KEY_SIZE];
    uint64_t *words = new_words();
    OK(store_from_kernel(words, stream));
    OK(aclrtIpcMemGetExportKey(words, 8, key, KEY_SIZE, ACL_RT_IPC_MEM_EXPORT_FLAG_DISABLE_PID_VALIDATION));
    TELL(peer, key);
    HEAR(peer, key);
    OK(aclrtIpcMemClose(key));
    OK(aclrtFree(words));
    TELL(peer, key);
}

static void import_without_peer_access(int peer, aclrtStream stream)
{
    char key[KEY_SIZE];
    void *word;
    HEAR(peer, key);
    OK(aclrtIpcMemImportByKey(&word, key, ACL_RT_IPC_MEM_IMPORT_FLAG_DEFAULT));
    REQUIRE(store_from_kernel(word, stream) != ACL_SUCCESS);
    TELL(peer, key);
    HEAR(peer, key);
    REQUIRE(word_at(word) == 42);
}

Test(sharing, closing_first_and_lacking_peer_access_are_reported)
{
    const char *errors = run_pair(close_too_early, import_without_peer_access);
    expect_text(errors, "writes memory of device 0 from device 1, and peer access is not enabled");
    expect_text(errors, "closed while another process still had it imported");
}

static void switch_peer_access(int peer, aclrtStream stream)
{
    (void)peer;
    int32_t answer;
    OK(aclrtSetDevice(1));
    uint64_t *words = new_words();
    OK(aclrtSetDevice(0));
    REQUIRE(aclrtDeviceCanAccessPeer(&answer, 0, 0) == ACL_ERROR_INVALID_PARAM);
    REQUIRE(aclrtDeviceCanAccessPeer(&answer, 0, 1) == ACL_SUCCESS && answer == 1);
    OK(aclrtDeviceEnablePeerAccess(1, 0));
    REQUIRE(aclrtDevicePeerAccessStatus(1, 0, &answer) == ACL_SUCCESS && answer == 0);
    OK(store_from_kernel(words, stream));
    REQUIRE(word_at(words) == 42);
    OK(aclrtDeviceDisablePeerAccess(1));
    REQUIRE(store_from_kernel(words, stream) != ACL_SUCCESS);
}

Test(sharing, peer_access_within_a_process_can_be_switched_off_again)
{
    expect_text(run_pair(switch_peer_access, NULL), "peer access is not enabled");
}

static void wait_for_values(int peer, aclrtStream stream)
{
    (void)peer;
    static const struct {
        uint32_t flag;
        uint64_t value, not_yet, enough;
    } cases[] = {
        {ACL_STREAM_WAIT_VALUE_GEQ, 5, UINT64_MAX, 6},
        {ACL_STREAM_WAIT_VALUE_EQ, 5, 6, 5},
        {ACL_STREAM_WAIT_VALUE_AND, 12, 3, 4},
        {ACL_STREAM_WAIT_VALUE_NOR, ~12ULL, 12, 8},
    };
    uint64_t *words = new_words();
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        OK(aclrtValueWrite(words, cases[i].not_yet, 0, NULL));
        OK(aclrtSynchronizeStream(NULL));
        OK(aclrtValueWait(words, cases[i].value, cases[i].flag, stream));
        OK(aclrtValueWrite(words + 1, i + 1, 0, stream));
        REQUIRE(aclrtSynchronizeStreamWithTimeout(stream, 5) == ACL_ERROR_RT_STREAM_SYNC_TIMEOUT);
        OK(aclrtValueWrite(words, cases[i].enough, 0, NULL));
        OK(aclrtSynchronizeStream(stream));
        REQUIRE(word_at(words + 1) == i + 1);
    }
    OK(aclrtValueWait(words, 42, ACL_STREAM_WAIT_VALUE_EQ, stream));
    OK(store_from_kernel(words, NULL));
    OK(aclrtSynchronizeStream(stream));
    REQUIRE(aclrtValueWait((char *)words + 4, 0, 0, stream) != ACL_SUCCESS);
}

Test(sharing, each_kind_of_value_wait_holds_its_stream_until_it_is_met)
{
    cr_expect(!strstr(run_pair(wait_for_values, NULL), "error:"));
}

static void wait_twice_for_one_record(int peer, aclrtStream stream)
{
    (void)peer;
    aclrtNotify notify;
    OK(aclrtCreateNotify(&notify, ACL_NOTIFY_DEFAULT));
    OK(aclrtRecordNotify(notify, NULL));
    OK(aclrtWaitAndResetNotify(notify, stream, 0));
    OK(aclrtSynchronizeStream(stream));
    OK(aclrtWaitAndResetNotify(notify, stream, 1));
    REQUIRE(aclrtSynchronizeStream(stream) != ACL_SUCCESS && strstr(aclGetRecentErrMsg(), "timed out after 1000 ms"));
    OK(aclrtWaitAndResetNotify(notify, stream, 0));
    REQUIRE(aclrtSynchronizeStream(stream) != ACL_SUCCESS);
}

Test(sharing, a_notify_that_nobody_records_times_out_or_is_a_deadlock)
{
    expect_text(run_pair(wait_twice_for_one_record, NULL),
                "aclrtWaitAndResetNotify waits for the notify to be recorded");
}

static void record_behind_a_gate(int peer, aclrtStream stream)
{
    aclrtEvent event;
    aclrtIpcEventHandle handle;
    uint64_t *gate = new_words();
    OK(aclrtCreateEventExWithFlag(&event, ACL_EVENT_IPC));
    OK(aclrtIpcGetEventHandle(event, &handle));
    OK(aclrtValueWait(gate, 1, ACL_STREAM_WAIT_VALUE_EQ, stream));
    OK(aclrtRecordEvent(event, stream));
    TELL(peer, handle);
    HEAR(peer, handle);
    OK(aclrtValueWrite(gate, 1, 0, NULL));
    HEAR(peer, handle);
    OK(aclrtDestroyEvent(event));
}

static void follow_an_imported_event(int peer, aclrtStream stream)
{
    aclrtEvent event;
    aclrtIpcEventHandle handle;
    aclrtEventRecordedStatus status;
    HEAR(peer, handle);
    OK(aclrtIpcOpenEventHandle(handle, &event));
    REQUIRE(aclrtQueryEventStatus(event, &status) == ACL_SUCCESS && status == ACL_EVENT_RECORDED_STATUS_NOT_READY);
    OK(aclrtStreamWaitEvent(stream, event));
    TELL(peer, handle);
    OK(aclrtSynchronizeStream(stream));
    REQUIRE(aclrtQueryEventStatus(event, &status) == ACL_SUCCESS && status == ACL_EVENT_RECORDED_STATUS_COMPLETE);
    TELL(peer, handle);
}

Test(sharing, a_stream_waits_for_the_event_of_another_process)
{
    cr_expect_str_empty(run_pair(record_behind_a_gate, follow_an_imported_event));
}
