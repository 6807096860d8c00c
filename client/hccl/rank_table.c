#include "rank_table.h"

#include <errno.h>
#include <jansson.h>
#include <stdio.h>
#include <sys/stat.h>

enum { MAX_FILE_SIZE = 16 << 20, NO_DEVICE = UINT32_MAX };

#define REFUSE(format, ...) hccl_misuse(HCCL_E_PARA, "rank table %s: " format, reader->path, ##__VA_ARGS__)

struct reader {
    const char *path;
    struct rank_table *table;
};

/* Numbers are written as strings in version 1, and as numbers in version 2. */
static HcclResult read_number(const struct reader *reader, const json_t *object, const char *key, uint32_t *number)
{
    const json_t *value = json_object_get(object, key);
    const char *text = json_string_value(value);
    char *end = NULL;
    long long parsed = json_is_integer(value) ? json_integer_value(value) : text ? strtoll(text, &end, 10) : -1;
    if (!value)
        return REFUSE("entry %u of the devices has no \"%s\"", reader->table->size, key);
    if (parsed < 0 || parsed >= NO_DEVICE || (text && (end == text || *end))) {
        char *shown = json_dumps(value, JSON_ENCODE_ANY);
        REFUSE("\"%s\" is %.80s, which is no number from 0 up", key, shown ? shown : "something");
        free(shown);
        return HCCL_E_PARA;
    }
    *number = parsed;
    return HCCL_SUCCESS;
}

static HcclResult read_devices(const struct reader *reader, const json_t *list, bool numbered)
{
    struct rank_table *table = reader->table;
    for (size_t i = 0; i < json_array_size(list); i++) {
        uint32_t rank = table->size, device = NO_DEVICE;
        if (numbered)
            HCCL_TRY(read_number(reader, json_array_get(list, i), "rank_id", &rank));
        HCCL_TRY(read_number(reader, json_array_get(list, i), "device_id", &device));
        if (rank >= HCCL_MAX_RANKS)
            return REFUSE("it has rank %u, and a communicator may have %d ranks", rank, HCCL_MAX_RANKS);
        if (table->devices[rank] != NO_DEVICE)
            return REFUSE("rank %u is there twice", rank);
        table->devices[rank] = device;
        table->size++;
    }
    return HCCL_SUCCESS;
}

static HcclResult read_hosts(const struct reader *reader, const json_t *hosts, const char *key, bool numbered)
{
    for (size_t i = 0; i < json_array_size(hosts); i++) {
        const json_t *devices = json_object_get(json_array_get(hosts, i), key);
        if (!json_is_array(devices))
            return REFUSE("server %zu has no list \"%s\"", i, key);
        HCCL_TRY(read_devices(reader, devices, numbered));
    }
    return HCCL_SUCCESS;
}

static HcclResult check_count(const struct reader *reader, const json_t *root, const char *key, size_t listed)
{
    uint32_t stated = listed;
    if (json_object_get(root, key))
        HCCL_TRY(read_number(reader, root, key, &stated));
    return stated == listed ? HCCL_SUCCESS : REFUSE("\"%s\" is %u, and the list has %zu", key, stated, listed);
}

static HcclResult read_lists(const struct reader *reader, const json_t *root)
{
    const json_t *ranks = json_object_get(root, "rank_list"), *servers = json_object_get(root, "server_list");
    const json_t *instances = json_object_get(json_array_get(json_object_get(root, "group_list"), 0), "instance_list");
    if (json_is_array(ranks)) {
        HCCL_TRY(read_devices(reader, ranks, true));
        return check_count(reader, root, "rank_count", json_array_size(ranks));
    }
    if (json_is_array(servers)) {
        HCCL_TRY(read_hosts(reader, servers, "device", true));
        return check_count(reader, root, "server_count", json_array_size(servers));
    }
    return json_is_array(instances) ? read_hosts(reader, instances, "devices", false)
                                    : REFUSE("it has no \"server_list\", \"rank_list\" or \"group_list\"");
}

static HcclResult read_root(const struct reader *reader, const json_t *root)
{
    struct rank_table *table = reader->table;
    const char *status = json_string_value(json_object_get(root, "status"));
    if (status && strcmp(status, "completed") != 0)
        return REFUSE("\"status\" is \"%.40s\", not \"completed\"", status);
    table->size = 0;
    memset(table->devices, 0xff, sizeof table->devices);
    HCCL_TRY(read_lists(reader, root));
    if (table->size == 0)
        return REFUSE("it lists no device");
    for (uint32_t rank = 0; rank < table->size; rank++)
        if (table->devices[rank] == NO_DEVICE)
            return REFUSE("it lists %u devices, and none is rank %u", table->size, rank);

    char *canonical = json_dumps(root, JSON_COMPACT | JSON_SORT_KEYS);
    if (!canonical)
        return hccl_out_of_memory();
    HASH_VALUE(canonical, strlen(canonical), table->fingerprint);
    free(canonical);
    return HCCL_SUCCESS;
}

/* The vendor's manual shows its tables with // comments, and people copy them. Lines and columns stay as they were. */
static void blank_comments(char *text)
{
    for (bool quoted = false; *text; text++) {
        if (quoted && text[0] == '\\' && text[1])
            text++;
        else if (*text == '"')
            quoted = !quoted;
        else if (!quoted && text[0] == '/' && text[1] == '/')
            memset(text, ' ', strcspn(text, "\r\n"));
    }
}

static HcclResult parse(const struct reader *reader, char *text, size_t size)
{
    static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";
    if (strlen(text) != size)
        return REFUSE("it has zero bytes, as UTF-16 has; save it as UTF-8");
    if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        text += strlen(BYTE_ORDER_MARK);
    blank_comments(text);
    json_error_t error;
    json_t *root = json_loads(text, JSON_REJECT_DUPLICATES, &error);
    if (!root)
        return REFUSE("line %d, column %d: %s", error.line, error.column, error.text);
    HcclResult result = read_root(reader, root);
    json_decref(root);
    return result;
}

static HcclResult read_file(const struct reader *reader, FILE *file)
{
    struct stat status;
    if (fstat(fileno(file), &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > MAX_FILE_SIZE)
        return REFUSE("it is not a file of at most %d MiB", MAX_FILE_SIZE >> 20);
    char *text = calloc(1, status.st_size + 1);
    if (!text)
        return hccl_out_of_memory();
    HcclResult result = parse(reader, text, fread(text, 1, status.st_size, file));
    free(text);
    return result;
}

HcclResult rank_table_read(const char *path, struct rank_table *table)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return hccl_misuse(HCCL_E_PARA, "cannot open rank table %s: %s", path, strerror(errno));
    HcclResult result = read_file(&(struct reader){path, table}, file);
    (void)fclose(file);
    return result;
}
