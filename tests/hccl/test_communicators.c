/* The ways of making a communicator, and collectives among the rest of a stream's work. */
#include "world.h"

#include <acsim/acl_bridge.h>
#include <acsim/acsim.h>
#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

TestSuite(communicators, .init = world_start, .fini = daemon_stop, .timeout = 120);

#define FLOATS HCCL_DATA_TYPE_FP32
#define REFUSED(code, fragment, call) CHECK((call) == (code) && strstr(aclGetRecentErrMsg(), fragment))

enum { RANKS = 3 };
static int32_t devices[RANKS] = {5, 2, 7};

/* One thread does each rank's part of a sum, and of a ring of messages. */
static void drive_all(HcclComm *comms)
{
    aclrtStream streams[RANKS];
    float *sums[RANKS], *passed[RANKS];
    OK(HcclGroupStart());
    for (uint32_t i = 0; i < RANKS; i++) {
        uint32_t rank = RANKS, size = 0;
        OK(HcclGetRankId(comms[i], &rank));
        OK(HcclGetRankSize(comms[i], &size));
        CHECK(rank == i && size == RANKS);
        OK(aclrtSetDevice(devices[i]));
        OK(aclrtCreateStream(&streams[i]));
        sums[i] = device_floats(1, (float)devices[i]);
        passed[i] = device_floats(1, 0);
        OK(HcclSend(device_floats(1, (float)i), 1, FLOATS, (i + 1) % RANKS, comms[i], streams[i]));
        OK(HcclRecv(passed[i], 1, FLOATS, (i + RANKS - 1) % RANKS, comms[i], streams[i]));
    }
    OK(HcclGroupEnd());
    for (uint32_t i = 0; i < RANKS; i++) {
        OK(aclrtSetDevice(devices[i]));
        OK(HcclAllReduce(sums[i], sums[i], 1, FLOATS, HCCL_REDUCE_SUM, comms[i], streams[i]));
    }
    for (uint32_t i = 0; i < RANKS; i++) {
        OK(aclrtSetDevice(devices[i]));
        OK(aclrtSynchronizeStream(streams[i]));
        CHECK(first_float(sums[i]) == 14 && first_float(passed[i]) == (float)((i + RANKS - 1) % RANKS));
        OK(HcclCommDestroy(comms[i]));
    }
}

static void init_all(void)
{
    HcclComm comms[RANKS], subs[RANKS];
    HcclCommConfig config;
    int32_t device = -1;
    HcclCommConfigInit(&config);
    OK(aclrtSetDevice(1));
    OK(HcclCommInitAll(RANKS, devices, comms));
    OK(aclrtGetDevice(&device));
    CHECK(device == 1);
    for (uint32_t i = 0; i < RANKS; i++)
        OK(HcclCreateSubCommConfig(&comms[i], RANKS, (uint32_t[]){0, 1, 2}, 9, i, &config, &subs[i]));
    drive_all(subs);
    drive_all(comms);
}

static void init_in_a_group(void)
{
    HcclComm comms[RANKS];
    HcclRootInfo root;
    OK(HcclGetRootInfo(&root));
    OK(HcclGroupStart());
    for (uint32_t i = 0; i < RANKS; i++) {
        OK(aclrtSetDevice(devices[i]));
        OK(HcclCommInitRootInfo(RANKS, &root, i, &comms[i]));
    }
    OK(HcclGroupEnd());
    drive_all(comms);
}

Test(communicators, one_thread_can_make_and_drive_every_rank)
{
    expect_clean(run_alone(init_all));
    expect_clean(run_alone(init_in_a_group));
}

static void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static const char *const TABLES[] = {
    "\xef\xbb\xbf{\r\n\"status\": \"completed\", // \xe5\x8f\xaf\xe7\x94\xa8 \"\r\n\"server_count\": \"2\",\r\n"
    "\"server_list\": [{\"server_id\": \"a//b\", \"device\": [{\"device_id\": \"7\", \"rank_id\": \"2\"}]},\r\n"
    "{\"device\": [{\"device_id\": \"5\", \"rank_id\": \"0\"}, {\"device_id\": \"2\", \"rank_id\": \"1\"}]}]}\r\n",
    "{\"version\": \"2.0\", \"rank_count\": 3, \"rank_list\": [{\"rank_id\": 0, \"device_id\": 5},"
    "{\"rank_id\": 1, \"device_id\": 2}, {\"rank_id\": 2, \"device_id\": 7}]}",
    "{\"group_list\": [{\"instance_list\": [{\"devices\": [{\"device_id\": \"5\"}]},"
    "{\"devices\": [{\"device_id\": \"2\"}, {\"device_id\": \"7\"}]}]}]}",
};

static void init_from_tables(void)
{
    for (size_t table = 0; table < sizeof TABLES / sizeof TABLES[0]; table++) {
        HcclComm comms[RANKS];
        write_file("rank table.json", TABLES[table]);
        OK(HcclGroupStart());
        for (uint32_t i = 0; i < RANKS; i++) {
            OK(aclrtSetDevice(devices[i]));
            OK(HcclCommInitClusterInfo("rank table.json", i, &comms[i]));
        }
        OK(HcclGroupEnd());
        drive_all(comms);
    }
}

Test(communicators, rank_tables_are_read_in_each_version_and_as_people_save_them)
{
    expect_clean(run_alone(init_from_tables));
}

static void refuse_tables(void)
{
    static const char *const CASES[][2] = {
        {"{\n\"rank_list\": [,]}", "line 2, column 15"},
        {"[]", "no \"server_list\""},
        {"{\"status\": \"initializing\"}", "\"initializing\", not \"completed\""},
        {"{\"rank_list\": []}", "lists no device"},
        {"{\"rank_list\": [{\"device_id\": 0}]}", "has no \"rank_id\""},
        {"{\"rank_list\": [{\"rank_id\": \"one\", \"device_id\": 0}]}", "\"rank_id\" is \"one\""},
        {"{\"rank_list\": [{\"rank_id\": 1, \"device_id\": 0}]}", "none is rank 0"},
        {"{\"rank_list\": [{\"rank_id\": 5000, \"device_id\": 0}]}", "may have 1024 ranks"},
        {"{\"rank_list\": [{\"rank_id\": 0, \"device_id\": 0}, {\"rank_id\": 0, \"device_id\": 1}]}", "there twice"},
        {"{\"rank_count\": 2, \"rank_list\": [{\"rank_id\": 0, \"device_id\": 0}]}", "is 2, and the list has 1"},
        {"{\"rank_list\": [{\"rank_id\": 0, \"device_id\": 0}]}", "and no rank 1"},
    };
    HcclComm comm;
    OK(aclrtSetDevice(0));
    for (size_t i = 0; i < sizeof CASES / sizeof CASES[0]; i++) {
        write_file("table.json", CASES[i][0]);
        REFUSED(HCCL_E_PARA, CASES[i][1], HcclCommInitClusterInfo("table.json", 1, &comm));
    }
    REFUSED(HCCL_E_PARA, "No such file", HcclCommInitClusterInfo("absent.json", 0, &comm));
    REFUSED(HCCL_E_PARA, "not a file", HcclCommInitClusterInfo(".", 0, &comm));
}

static void refuse_arguments(void)
{
    HcclComm comm, sub, comms[2];
    HcclRootInfo root = {0};
    HcclCommConfig config = {0};
    OK(aclrtSetDevice(0));
    REFUSED(HCCL_E_PARA, "not from HcclGetRootInfo", HcclCommInitRootInfo(1, &root, 0, &comm));
    OK(HcclGetRootInfo(&root));
    REFUSED(HCCL_E_PARA, "no rank 1", HcclCommInitRootInfo(1, &root, 1, &comm));
    REFUSED(HCCL_E_PARA, "not 0", HcclCommInitRootInfo(0, &root, 0, &comm));
    REFUSED(HCCL_E_PARA, "HcclCommConfigInit", HcclCommInitRootInfoConfig(1, &root, 0, &config, &comm));
    REFUSED(HCCL_E_PARA, "device 3 is in the list twice", HcclCommInitAll(2, (int32_t[]){3, 3}, comms));
    REFUSED(HCCL_E_PARA, "no device 64", HcclCommInitAll(2, (int32_t[]){3, 64}, comms));
    setenv("HCCL_CONNECT_TIMEOUT", "1", 1);
    REFUSED(HCCL_E_TIMEOUT, "rank 1 to join", HcclCommInitRootInfo(2, &root, 0, &comm));

    HcclCommConfigInit(&config);
    OK(HcclCommInitRootInfoConfig(1, &root, 0, &config, &comm));
    REFUSED(HCCL_E_PARA, "rankIds[1] is 1", HcclCreateSubCommConfig(&comm, 2, (uint32_t[]){0, 1}, 0, 0, &config, &sub));
    REFUSED(HCCL_E_PARA, "subCommRankId", HcclCreateSubCommConfig(&comm, 1, (uint32_t[]){0}, 0, 1, &config, &sub));
    OK(HcclCreateSubCommConfig(&comm, 1, NULL, UINT32_MAX, 0, &config, &sub));
    OK(HcclCommDestroy(comm));
    REFUSED(HCCL_E_PARA, "may have been destroyed", HcclCommDestroy(comm));
}

Test(communicators, bad_tables_and_arguments_are_refused_with_their_cause)
{
    struct command command = run_alone(refuse_tables);
    assert_status(command, 0);
    command = run_alone(refuse_arguments);
    assert_status(command, 0);
}

/* Rank 0 has made and dropped its first before the other makes any, and the second ones must still meet. */
static void remake_a_named_subset(struct rank *rank)
{
    HcclComm sub, found = NULL;
    HcclCommConfig config;
    char name[COMM_NAME_MAX_LENGTH];
    HcclCommConfigInit(&config);
    snprintf(config.hcclCommName, sizeof config.hcclCommName, "pipeline");
    for (uint32_t turn = 0; turn < 2; turn++) {
        if (turn == rank->id) {
            OK(HcclCreateSubCommConfig(&rank->comm, 2, (uint32_t[]){0, 1}, 0, rank->id, &config, &sub));
            OK(HcclCommDestroy(sub));
            OK(HcclCreateSubCommConfig(&rank->comm, 2, (uint32_t[]){0, 1}, 0, rank->id, &config, &sub));
        }
        OK(HcclBarrier(rank->comm, rank->stream));
        OK(aclrtSynchronizeStream(rank->stream));
    }
    OK(HcclGetCommName(sub, name));
    OK(HcclCommGetHandleWithName("pipeline", &found));
    CHECK(strcmp(name, "pipeline") == 0 && found == sub);
    OK(HcclBarrier(sub, rank->stream));
    OK(aclrtSynchronizeStream(rank->stream));
    OK(HcclCommDestroy(sub));
}

Test(communicators, a_sub_communicator_waits_for_nobody_and_can_be_made_again)
{
    expect_clean(run_world(2, AS_PROCESSES, remake_a_named_subset));
}

static void add_one(const void *args)
{
    **(float *const *)args += 1;
}

/* Each replay adds 1 on both ranks, sums, and gathers the sums. */
static void replay_among_kernels(struct rank *rank)
{
    float *value = device_floats(1, 0), *gathered = device_floats(2, 0);
    uint64_t counts[] = {1, 1}, places[] = {1, 0};
    aclmdlRI model;
    OK(aclmdlRICaptureBegin(rank->stream, ACL_MODEL_RI_CAPTURE_MODE_THREAD_LOCAL));
    OK(acsim_acl_launch(rank->stream, &(acsim_kernel){"add_one", add_one, &value, sizeof value, 1}));
    OK(HcclAllReduce(value, value, 1, FLOATS, HCCL_REDUCE_SUM, rank->comm, rank->stream));
    OK(HcclAllGatherV(value, 1, gathered, counts, places, FLOATS, rank->comm, rank->stream));
    OK(aclmdlRICaptureEnd(rank->stream, &model));
    memset(counts, 0, sizeof counts);
    for (int i = 0; i < 3; i++)
        OK(aclmdlRIExecuteAsync(model, rank->stream));
    OK(aclrtSynchronizeStream(rank->stream));
    CHECK(first_float(gathered) == 14 && first_float(gathered + 1) == 14);
    OK(aclmdlRIDestroy(model));
}

Test(communicators, collectives_keep_their_place_among_kernels_and_in_a_captured_graph)
{
    expect_clean(run_world(2, AS_PROCESSES, replay_among_kernels));
}

static void use_libacsim(struct rank *rank)
{
    acsim_group *group;
    float *value = device_floats(1, (float)rank->id + 2), *product = device_floats(1, 0);
    OK(acsim_group_join(acsim_acl_device(), "native", rank->id, rank->size, ACSIM_FOREVER, &group));
    acsim_collective call = {group,
                             ACSIM_ALL_REDUCE,
                             ACSIM_F32,
                             ACSIM_REDUCTION_PRODUCT,
                             .send = (uintptr_t)value,
                             .receive = (uintptr_t)product,
                             .count = 1};
    OK(acsim_communicate(rank->stream, &call, 1));
    OK(acsim_synchronize(rank->stream));
    CHECK(first_float(product) == 24);
    call.count = 2;
    CHECK(acsim_communicate(rank->stream, &call, 1) == ACSIM_ERR_RANGE);
    call.kind = ACSIM_ALL_GATHER_V;
    CHECK(acsim_communicate(rank->stream, &call, 1) == ACSIM_ERR_ARGUMENT);
    OK(acsim_group_check(group));
    OK(acsim_group_leave(group));
}

Test(communicators, libacsim_has_the_collectives_too)
{
    expect_clean(run_world(3, AS_THREADS, use_libacsim));
}

Test(communicators, a_c_program_runs_under_acsim_run_and_from_a_shell_loop)
{
    build_program("tests/hccl/programs/step_hccl.c", "step", "-Wall -Werror");
    write_file("ranks.json",
               "{\"rank_list\": [{\"rank_id\": 0, \"device_id\": 0}, {\"rank_id\": 1, \"device_id\": 1}]}");
    expect_clean(run_command("acsim run -n 2 ./step"));
    expect_clean(run_command("RANK=1 WORLD_SIZE=2 ./step & RANK=0 WORLD_SIZE=2 ./step && wait $!"));
    expect_clean(run_command("echo '#include <hccl/hccl.h>' | (eval \"$(acsim env)\"; c++ -std=c++14 -Wall -Wextra "
                             "-Werror -fsyntax-only -I\"$ASCEND_HOME_PATH/include\" -x c++ -)"));
}
