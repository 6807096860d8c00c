/* Recording the work of streams into a model, and the rules that hold meanwhile. */
#include "capture.h"

#include <utlist.h>

static struct model *open_captures;
static __thread aclmdlRICaptureMode thread_mode = ACL_MODEL_RI_CAPTURE_MODE_GLOBAL;

static aclError invalidate(struct model *model, aclError code, const char *cause)
{
    model->invalidated = true;
    return acl_misuse(code, "%s, which invalidates the capture", cause);
}

static aclError out_of_memory(struct model *model)
{
    model->invalidated = true;
    return acl_out_of_memory();
}

static struct model *open_capture_of(struct captured_record record)
{
    struct model *model;
    LL_SEARCH_SCALAR(open_captures, model, handle, record.model);
    return model;
}

bool capture_is_open(struct captured_record record)
{
    return open_capture_of(record) != NULL;
}

/* Recording */

static aclError enter_capture(struct acl_stream *stream, struct model *model)
{
    struct lane *lane = calloc(1, sizeof *lane);
    if (!lane)
        return out_of_memory(model);
    lane->stream_id = stream->id;
    LL_APPEND(model->lanes, lane);
    stream->capture = model;
    stream->lane = lane;
    return ACL_SUCCESS;
}

static aclError append(struct acl_stream *stream, struct node content)
{
    struct model *model = stream->capture;
    if (model->invalidated)
        return acl_fail(ACL_ERROR_RT_STREAM_CAPTURE_INVALIDATED, "an earlier call invalidated the stream's capture");
    struct node *node = malloc(sizeof *node + content.task.args_size);
    if (!node)
        return out_of_memory(model);
    *node = content;
    node->lane = stream->lane;
    if (content.task.args && content.task.args_size)
        node->task.args = memcpy(node->args, content.task.args, content.task.args_size);
    DL_APPEND(model->nodes, node);
    return ACL_SUCCESS;
}

aclError capture_task(struct acl_stream *stream, const struct acl_task *task)
{
    return append(stream, (struct node){NODE_TASK, .task = *task});
}

aclError capture_record(struct acl_stream *stream, struct captured_record *record)
{
    ACL_TRY(append(stream, (struct node){NODE_RECORD, .task.name = "event record"}));
    *record = (struct captured_record){stream->capture->handle, stream->capture->nodes->prev};
    return ACL_SUCCESS;
}

aclError capture_wait(struct acl_stream *stream, struct captured_record record)
{
    struct model *model = open_capture_of(record);
    if (!model)
        return invalidate(stream->capture, ACL_ERROR_RT_CAPTURE_DEPENDENCY,
                          "the event was not recorded in the stream's capture");
    if (stream->capture && stream->capture != model)
        return invalidate(stream->capture, ACL_ERROR_STREAM_CAPTURE_CONFLICT,
                          "the event was recorded in another capture");
    if (stream == stream->context->default_stream)
        return invalidate(model, ACL_ERROR_RT_STREAM_CAPTURE_IMPLICIT, "a default stream cannot join a capture");
    if (stream->context != model->context)
        return invalidate(model, ACL_ERROR_RT_STREAM_CONTEXT, "the event was captured in another context");
    if (!stream->capture)
        ACL_TRY(enter_capture(stream, model));
    return append(stream, (struct node){NODE_WAIT, .task.name = "event wait", .record = record.node});
}

/* What is ruled out */

aclError capture_forbid_on_stream(const struct acl_stream *stream)
{
    return stream->capture ? invalidate(stream->capture, ACL_ERROR_RT_STREAM_CAPTURED, "the stream is being captured")
                           : ACL_SUCCESS;
}

aclError capture_forbid_on_event(struct captured_record record)
{
    struct model *model = open_capture_of(record);
    return model ? invalidate(model, ACL_ERROR_RT_EVENT_CAPTURED, "the event's record is being captured") : ACL_SUCCESS;
}

aclError capture_forbid_on_context(void)
{
    struct context *context;
    struct model *model;
    ACL_LOCKED();
    ACL_TRY(context_current(&context));
    LL_SEARCH_SCALAR(open_captures, model, context, context);
    return model ? invalidate(model, ACL_ERROR_RT_STREAM_CAPTURED, "a stream of this context is being captured")
                 : ACL_SUCCESS;
}

static bool restricts_this_thread(const struct model *model)
{
    if (model->mode == ACL_MODEL_RI_CAPTURE_MODE_RELAXED || thread_mode == ACL_MODEL_RI_CAPTURE_MODE_RELAXED)
        return false;
    if (pthread_equal(model->thread, pthread_self()))
        return true;
    return model->mode == ACL_MODEL_RI_CAPTURE_MODE_GLOBAL && thread_mode == ACL_MODEL_RI_CAPTURE_MODE_GLOBAL;
}

aclError capture_forbid_immediate(void)
{
    struct model *model;
    ACL_LOCKED();
    LL_FOREACH(open_captures, model)
        if (model->context == context_of_thread() && restricts_this_thread(model))
            return invalidate(model, ACL_ERROR_RT_CAPTURE_MODE_NOT_SUPPORT,
                              "the capture mode allows no synchronous copy or fill");
    return ACL_SUCCESS;
}

aclError capture_forbid_pageable(aclrtStream stream)
{
    {
        struct acl_stream *found;
        ACL_LOCKED();
        ACL_TRY(stream_find(stream, &found));
        if (found->capture)
            return invalidate(found->capture, ACL_ERROR_RT_CAPTURE_MODE_NOT_SUPPORT,
                              "the host memory is not from aclrtMallocHost");
    }
    return capture_forbid_immediate();
}

/* Beginning and ending */

static aclError check_mode(aclmdlRICaptureMode mode)
{
    if ((unsigned)mode > ACL_MODEL_RI_CAPTURE_MODE_RELAXED)
        return acl_fail(ACL_ERROR_RT_PARAM_INVALID, "%d is no aclmdlRICaptureMode", (int)mode);
    return ACL_SUCCESS;
}

aclError aclmdlRICaptureBegin(aclrtStream stream, aclmdlRICaptureMode mode)
{
    HOST_ENTER();
    struct acl_stream *origin;
    ACL_TRY(check_mode(mode));
    ACL_LOCKED();
    ACL_TRY(stream_find_for_work(stream, &origin));
    if (origin == origin->context->default_stream)
        return acl_misuse(ACL_ERROR_RT_PARAM_INVALID, "a default stream cannot be captured");
    if (origin->capture)
        return acl_misuse(ACL_ERROR_RT_STREAM_CAPTURED, "the stream is being captured already");
    struct model *model = model_create(origin->context);
    if (!model)
        return acl_out_of_memory();
    model->origin = origin;
    model->mode = mode;
    model->thread = pthread_self();
    LL_PREPEND(open_captures, model);
    return enter_capture(origin, model);
}

void capture_end(struct model *model)
{
    streams_leave_capture(model);
    LL_DELETE(open_captures, model);
    model->origin = NULL;
    model->next = NULL;
}

static aclError unjoined(const struct lane *lane)
{
    return acl_misuse(ACL_ERROR_RT_STREAM_UNJOINED,
                      "stream %d joined the capture, but the stream that began it does not wait for all of its work",
                      lane->stream_id);
}

/* Goes backwards, marking what the end of the first lane waits for. */
static aclError check_joined(struct model *model)
{
    struct lane *lane;
    model->lanes->joined = true;
    for (struct node *node = model->nodes ? model->nodes->prev : NULL; node;
         node = node == model->nodes ? NULL : node->prev) {
        node->lane->joined |= node->joined;
        if (node->kind == NODE_WAIT)
            node->record->joined |= node->lane->joined;
        if (node->kind == NODE_TASK && !node->lane->joined)
            return unjoined(node->lane);
    }
    LL_SEARCH_SCALAR(model->lanes, lane, joined, false);
    return lane ? unjoined(lane) : ACL_SUCCESS;
}

static aclError prepare_replay(struct model *model)
{
    acsim_device *device = model->context->device->rank;
    struct lane *lane;
    struct node *node;
    if (model->invalidated)
        return acl_fail(ACL_ERROR_RT_STREAM_CAPTURE_INVALIDATED, "an earlier call invalidated the capture");
    ACL_TRY(check_joined(model));
    LL_FOREACH(model->lanes->next, lane)
        ACL_TRY(acl_result(acsim_stream_create(device, &lane->queue)));
    DL_FOREACH(model->nodes, node)
        if (node->kind == NODE_RECORD)
            ACL_TRY(acl_result(acsim_event_create(device, &node->event)));
    return ACL_SUCCESS;
}

static aclError find_capture_to_end(aclrtStream handle, struct model **found)
{
    struct acl_stream *stream;
    ACL_TRY(stream_find(handle, &stream));
    struct model *model = *found = stream->capture;
    if (!model)
        return acl_misuse(ACL_ERROR_RT_STREAM_NOT_CAPTURED, "the stream is not being captured");
    if (model->origin != stream)
        return invalidate(model, ACL_ERROR_RT_STREAM_CAPTURE_UNMATCHED, "another stream began this capture");
    if (model->mode != ACL_MODEL_RI_CAPTURE_MODE_RELAXED && !pthread_equal(model->thread, pthread_self()))
        return invalidate(model, ACL_ERROR_RT_STREAM_CAPTURE_WRONG_THREAD, "another thread began this capture");
    return ACL_SUCCESS;
}

aclError aclmdlRICaptureEnd(aclrtStream stream, aclmdlRI *modelRI)
{
    HOST_ENTER();
    struct model *model;
    aclError result;
    ACL_REQUIRE(modelRI);
    *modelRI = NULL;
    {
        ACL_LOCKED();
        ACL_TRY(find_capture_to_end(stream, &model));
        capture_end(model);
        result = prepare_replay(model);
        if (result == ACL_SUCCESS) {
            *modelRI = model->handle;
            return ACL_SUCCESS;
        }
        model_detach(model);
    }
    models_release(model);
    return result;
}

aclError aclmdlRICaptureGetInfo(aclrtStream stream, aclmdlRICaptureStatus *status, aclmdlRI *modelRI)
{
    HOST_ENTER();
    struct acl_stream *found;
    if (!modelRI)
        ACL_REQUIRE(status);
    ACL_LOCKED();
    ACL_TRY(stream_find(stream, &found));
    const struct model *model = found->capture;
    if (status)
        *status = !model               ? ACL_MODEL_RI_CAPTURE_STATUS_NONE
                  : model->invalidated ? ACL_MODEL_RI_CAPTURE_STATUS_INVALIDATED
                                       : ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE;
    if (modelRI)
        *modelRI = model ? model->handle : NULL;
    return ACL_SUCCESS;
}

aclError aclmdlRICaptureThreadExchangeMode(aclmdlRICaptureMode *mode)
{
    HOST_ENTER();
    ACL_REQUIRE(mode);
    ACL_TRY(check_mode(*mode));
    aclmdlRICaptureMode previous = thread_mode;
    thread_mode = *mode;
    *mode = previous;
    return ACL_SUCCESS;
}
