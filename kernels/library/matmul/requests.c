/* How a Matmul's work is ordered with the rest of the program: the pipes it uses, and what its messages stand for. */
#include "library/matmul/matmul.h"

/* The cross-core flag with which vector cores start their cube core under enableMixDualMaster. */
enum { DUAL_START_FLAG = 9 };

static bool has_twin(const struct core *core, const acsim_matmul *mm)
{
    return is_client(mm) && mm->kind->shared && kernel_vector_cores_per_block(core->launch->kernel.type) == 2;
}

void request_begin(struct core *core, acsim_matmul *mm)
{
    if (mm->role == ROLE_DUAL_VECTOR)
        cross_set(core, ACSIM_CROSS_BLOCK, ACSIM_PIPE_MTE3, DUAL_START_FLAG);
    if (mm->role == ROLE_DUAL_CUBE)
        cross_wait(core, ACSIM_CROSS_BLOCK, ACSIM_PIPE_S, DUAL_START_FLAG, "its vector cores to call IterateAll");
    if (has_twin(core, mm)) {
        cross_set(core, ACSIM_CROSS_VECTORS, ACSIM_PIPE_MTE3, 2 * mm->instance);
        cross_wait(core, ACSIM_CROSS_VECTORS, ACSIM_PIPE_MTE1, 2 * mm->instance,
                   "the other vector core of its block to call IterateAll");
    }
    /* The scalar unit writes the message, and MTE3 sends it after all that it has been given. */
    if (mm->role == ROLE_CLIENT) {
        chain_pipes(core, ACSIM_PIPE_S, ACSIM_PIPE_MTE1);
        chain_pipes(core, ACSIM_PIPE_MTE3, ACSIM_PIPE_MTE1);
    }
}

static void await_reply(struct core *core, const acsim_matmul *mm)
{
    if (mm->role == ROLE_DUAL_VECTOR)
        cross_wait(core, ACSIM_CROSS_BLOCK, ACSIM_PIPE_S, mm->instance, "its cube core to finish IterateAll");
    if (has_twin(core, mm))
        cross_wait(core, ACSIM_CROSS_VECTORS, ACSIM_PIPE_S, 2 * mm->instance + 1, "the shared IterateAll to finish");
    if (mm->role == ROLE_CLIENT)
        chain_pipes(core, ACSIM_PIPE_FIX, ACSIM_PIPE_S);
}

void request_end(struct core *core, acsim_matmul *mm, const acsim_matmul_output *output)
{
    if (output->to.local.memory == ACSIM_UB && computes_here(mm)) {
        chain_pipes(core, ACSIM_PIPE_MTE2, ACSIM_PIPE_V);
        return;
    }
    if (!output->wait && !output->wait_later)
        return;
    if (mm->role == ROLE_DUAL_CUBE)
        cross_set(core, ACSIM_CROSS_BLOCK, ACSIM_PIPE_FIX, mm->instance);
    if (has_twin(core, mm))
        cross_set(core, ACSIM_CROSS_VECTORS, ACSIM_PIPE_FIX, 2 * mm->instance + 1);
    if (output->wait)
        await_reply(core, mm);
    else
        mm->replies++;
}

void acsim_matmul_wait(acsim_matmul *mm, bool for_batch)
{
    struct core *core = CORE_ENTER(for_batch ? "WaitIterateBatch" : "WaitIterateAll");
    if (!mm->replies)
        core_fail(core, FINDING_DEADLOCK, "no asynchronous call with %s set is outstanding, so nothing would answer",
                  for_batch ? "waitIterateBatch" : "waitIterateAll");
    mm->replies--;
    await_reply(core, mm);
}

void acsim_matmul_wait_copy(void)
{
    chain_pipes(CORE_ENTER("WaitGetTensorC"), ACSIM_PIPE_MTE2, ACSIM_PIPE_V);
}

void read_input(const struct job *job, const struct plane *plane, struct area area, const char *role)
{
    struct core *core = job->core;
    struct operand operands[] = {plane_operand(plane, area, role, ACCESS_READ)};
    if (plane->is_copy) {
        int64_t missing = footprint_extent(&operands[0].footprint).end - operands[0].local.size;
        if (missing > 0)
            core_fail(core, FINDING_LOCAL_OVERFLOW, "%s is in UB, and its tensor is too short for the core's share",
                      role);
        return;
    }

    bool in_l1 = plane->local.memory == ACSIM_L1, client = is_client(job->mm);
    /* A client's copies to L1 are requests too, which the cube core orders with the products that read them. */
    if (client && in_l1)
        chain_pipes(core, ACSIM_PIPE_MTE2, ACSIM_PIPE_MTE1);
    CORE_ISSUE(core, client || in_l1 ? ACSIM_PIPE_MTE1 : ACSIM_PIPE_MTE2, FLOW_MIXED, operands);
    if (client && in_l1) {
        chain_pipes(core, ACSIM_PIPE_MTE1, ACSIM_PIPE_MTE2);
        chain_pipes(core, ACSIM_PIPE_MTE1, ACSIM_PIPE_MTE3);
    } else if (!client && !in_l1) {
        chain_pipes(core, ACSIM_PIPE_MTE2, ACSIM_PIPE_MTE1);
    }
}

struct callback_frame callback_enter(struct core *core)
{
    struct callback_frame frame = {core->call, acsim_core_type};
    acsim_core_type = ACSIM_CORE_CUBE;
    return frame;
}

void callback_leave(struct core *core, struct callback_frame frame)
{
    core->call = frame.call;
    acsim_core_type = frame.core_type;
}
