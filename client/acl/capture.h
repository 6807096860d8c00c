/* Captured work. A model is the list of what was given to some streams, in the order it was given. */
#ifndef ACL_CAPTURE_H
#define ACL_CAPTURE_H

#include "state.h"

/* Stands for one captured stream. */
struct lane {
    int32_t stream_id;
    bool joined;
    acsim_stream *queue; /* the model's own, for replay; NULL for the first lane, which runs on the caller's stream */
    struct lane *next;
};

enum node_kind { NODE_TASK, NODE_RECORD, NODE_WAIT };

struct node {
    enum node_kind kind;
    struct lane *lane;
    struct acl_task task;
    struct node *record; /* what a wait waits for */
    acsim_event *event;  /* a record's own, so that the program may destroy the one it named */
    bool joined;         /* a record that the first lane waits for, at whatever remove */
    struct node *prev, *next;
    _Alignas(max_align_t) char args[];
};

/* Nothing in it changes once its capture has ended, but for `users`. */
struct model {
    aclmdlRI handle;
    struct context *context;
    struct acl_stream *origin; /* NULL once the capture has ended */
    aclmdlRICaptureMode mode;
    pthread_t thread;
    bool invalidated;
    struct lane *lanes;
    struct node *nodes;
    uint32_t users;            /* the table, and each call that is replaying it */
    pthread_mutex_t replaying; /* keeps the records and waits of one replay together */
    struct model *next;        /* among those being captured, or being released */
    UT_hash_handle hh;
};

/* The latest record of an event, if that was captured. */
struct captured_record {
    aclmdlRI model;
    struct node *node; /* valid only while that model is being captured */
};

/* These need the lock. */
aclError capture_task(struct acl_stream *stream, const struct acl_task *task);
aclError capture_record(struct acl_stream *stream, struct captured_record *record);
/* Draws the stream into the record's capture, if it is not there already. */
aclError capture_wait(struct acl_stream *stream, struct captured_record record);
bool capture_is_open(struct captured_record record);
struct model *model_create(struct context *context);
/* Makes the model unreachable. The caller then owes a models_release. */
void model_detach(struct model *model);
/* The same for all of a context's, which it gives as a list. */
struct model *models_detach(const struct context *context);
void capture_end(struct model *model);

void models_release(struct model *list);

/* What a capture rules out. Each refusal invalidates it. The first two need the lock. */
aclError capture_forbid_on_stream(const struct acl_stream *stream);
aclError capture_forbid_on_event(struct captured_record record);
aclError capture_forbid_on_context(void);
aclError capture_forbid_immediate(void);
aclError capture_forbid_pageable(aclrtStream stream);

#endif
