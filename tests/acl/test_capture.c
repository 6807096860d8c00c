#include "acl/fixture.h"

TestSuite(capture, .init = acl_start, .fini = acl_stop, .timeout = 60);

static void begin(void)
{
    OK(aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
}

static aclmdlRICaptureStatus status_of(aclrtStream queried)
{
    aclmdlRICaptureStatus status;
    OK(aclmdlRICaptureGetInfo(queried, &status, NULL));
    return status;
}

static aclrtStream new_stream(void)
{
    aclrtStream created;
    OK(aclrtCreateStream(&created));
    return created;
}

static void follow(aclrtStream follower, aclrtStream leader)
{
    aclrtEvent event;
    OK(aclrtCreateEventExWithFlag(&event, ACL_EVENT_SYNC));
    OK(aclrtRecordEvent(event, leader));
    OK(aclrtStreamWaitEvent(follower, event));
    OK(aclrtDestroyEvent(event));
}

static void expect_invalidated(void)
{
    aclmdlRI model;
    cr_expect_eq(status_of(stream), ACL_MODEL_RI_CAPTURE_STATUS_INVALIDATED);
    GIVES(507903, aclrtMemsetAsync(counter, 4, 0, 4, stream));
    GIVES(507903, aclmdlRICaptureEnd(stream, &model));
    cr_expect(model == NULL && status_of(stream) == ACL_MODEL_RI_CAPTURE_STATUS_NONE);
}

Test(capture, work_runs_only_when_replayed_and_reads_memory_then)
{
    aclmdlRI model;
    uint32_t *host = pinned_bytes(4);
    *host = 9;
    begin();
    OK(aclrtMemcpyAsync(counter, 4, host, 4, ACL_MEMCPY_HOST_TO_DEVICE, stream));
    OK(append_digit(stream, 1));
    OK(append_digit(stream, 2));
    OK(aclrtMemcpyAsync(host, 4, counter, 4, ACL_MEMCPY_DEVICE_TO_HOST, stream));
    OK(aclmdlRICaptureEnd(stream, &model));
    OK(aclrtSynchronizeDevice());
    cr_expect_eq(read_word(counter), 0);

    *host = 7;
    OK(aclmdlRIExecute(model, -1));
    cr_expect_eq(*host, 712);
    OK(aclmdlRIExecuteAsync(model, stream));
    OK(aclmdlRIDestroy(model));
    OK(aclrtSynchronizeStream(stream));
    cr_expect_eq(*host, 71212);
    GIVES(107017, aclmdlRIExecuteAsync(model, stream));
}

Test(capture, streams_join_through_events_and_may_then_be_destroyed)
{
    aclmdlRI model;
    aclrtStream second = new_stream(), third = new_stream();
    begin();
    OK(append_digit(stream, 1));
    follow(second, stream);
    OK(append_digit(second, 2));
    follow(third, second);
    OK(append_digit(third, 3));
    cr_expect_eq(status_of(third), ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE);
    follow(stream, third);
    OK(append_digit(stream, 4));
    OK(aclmdlRICaptureEnd(stream, &model));
    OK(aclrtDestroyStream(second));
    OK(aclrtDestroyStream(third));

    OK(aclmdlRIExecuteAsync(model, stream));
    OK(aclmdlRIExecuteAsync(model, stream));
    OK(aclrtSynchronizeStream(stream));
    cr_expect_eq(read_word(counter), 12341234);

    OK(aclmdlRIDebugJsonPrint(model, "model.json", ACL_MDLRI_DEBUG_JSON_PRINT_VERBOSE));
    cr_expect_str_eq(run_command("grep -c '\"name\": \"digit\"' model.json").output, "4\n");
    GIVES(107009, aclmdlRIDebugJsonPrint(model, "missing/model.json", 0));
}

static void open_gate_from_stream(void *unused)
{
    (void)unused;
    open_gate();
}

Test(capture, joined_streams_replay_side_by_side)
{
    aclmdlRI model;
    aclrtStream second = new_stream();
    begin();
    follow(second, stream);
    close_gate(stream);
    OK(aclrtLaunchHostFunc(second, open_gate_from_stream, NULL));
    follow(stream, second);
    OK(aclmdlRICaptureEnd(stream, &model));
    OK(aclmdlRIExecute(model, 50000));
}

Test(capture, work_that_the_first_stream_does_not_wait_for_is_refused)
{
    aclmdlRI model;
    aclrtStream second = new_stream();
    begin();
    follow(second, stream);
    follow(stream, second);
    OK(append_digit(second, 1));
    GIVES(107025, aclmdlRICaptureEnd(stream, &model));
    OK(append_digit(second, 2));
    OK(aclrtSynchronizeStream(second));
    cr_expect_eq(read_word(counter), 2);
}

Test(capture, waiting_and_foreign_dependencies_invalidate_it)
{
    aclmdlRI model;
    aclrtEvent event;
    uint32_t pageable = 0;
    OK(aclrtCreateEventExWithFlag(&event, ACL_EVENT_SYNC));
    OK(aclrtRecordEvent(event, stream));
    begin();
    GIVES(107024, aclrtStreamWaitEvent(stream, event));
    expect_invalidated();
    begin();
    GIVES(107027, aclrtSynchronizeStream(stream));
    expect_invalidated();
    begin();
    GIVES(107027, aclrtSynchronizeDevice());
    expect_invalidated();
    begin();
    OK(aclrtRecordEvent(event, stream));
    GIVES(107028, aclrtSynchronizeEvent(event));
    GIVES(107031, aclrtStreamWaitEvent(NULL, event));
    expect_invalidated();
    begin();
    GIVES(107030, aclrtMemcpyAsync(counter, 4, &pageable, 4, ACL_MEMCPY_HOST_TO_DEVICE, stream));
    GIVES(107027, aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
    expect_invalidated();
    GIVES(107029, aclmdlRICaptureEnd(stream, &model));
    GIVES(107000, aclmdlRICaptureBegin(NULL, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
}

static aclError fill_result;

static void fill_at_once(void)
{
    OK(aclrtSetDevice(0));
    fill_result = aclrtMemset(counter, 4, 0, 4);
}

Test(capture, mode_decides_who_may_fill_at_once)
{
    aclmdlRI model;
    aclmdlRICaptureMode mode = ACL_MODEL_RI_CAPTURE_MODE_RELAXED;
    begin();
    on_another_thread(fill_at_once);
    GIVES(107030, fill_result);
    expect_invalidated();

    OK(aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_THREAD_LOCAL));
    on_another_thread(fill_at_once);
    OK(fill_result);
    GIVES(107030, aclrtMemset(counter, 4, 0, 4));
    expect_invalidated();

    begin();
    OK(aclmdlRICaptureThreadExchangeMode(&mode));
    cr_expect_eq(mode, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL);
    OK(aclrtMemset(counter, 4, 0, 4));
    OK(aclmdlRICaptureEnd(stream, &model));
}

Test(capture, reset_releases_an_open_capture)
{
    aclmdlRI model;
    begin();
    OK(append_digit(stream, 1));
    OK(aclmdlRICaptureGetInfo(stream, NULL, &model));
    GIVES(107026, aclmdlRIDestroy(model));
    OK(aclrtResetDevice(0));
    GIVES(107017, aclmdlRIDestroy(model));
}
