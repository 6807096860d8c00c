/* aclInit and its configuration file. */
#include "state.h"

#include <errno.h>
#include <jansson.h>
#include <stdio.h>

static uint64_t init_count;
static bool finalized;

static aclError check_settings(const char *path, json_t *settings)
{
    const char *key;
    json_t *value;
    if (!json_is_object(settings))
        return acl_fail(ACL_ERROR_PARSE_FILE, "%s does not hold a JSON object", path);
    json_object_foreach(settings, key, value)
        host_report(FINDING_UNSUPPORTED, SEVERITY_WARNING, "\"%s\" in %s has no effect under acsim", key, path);
    return ACL_SUCCESS;
}

/* Passes over a byte-order mark and white space. False if there is nothing else. */
static bool skip_to_content(FILE *file)
{
    int byte;
    do
        byte = getc(file);
    while (byte > 0 && strchr("\xef\xbb\xbf \t\r\n", byte));
    return ungetc(byte, file) != EOF;
}

static aclError read_configuration(const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return acl_fail(ACL_ERROR_INVALID_FILE, "cannot open %s: %s", path, strerror(errno));
    json_error_t error;
    json_t *settings = skip_to_content(file) ? json_loadf(file, 0, &error) : json_object();
    aclError result = ferror(file) ? acl_fail(ACL_ERROR_INVALID_FILE, "cannot read %s: %s", path, strerror(errno))
                      : settings   ? check_settings(path, settings)
                                   : acl_fail(ACL_ERROR_PARSE_FILE, "%s is not JSON: %s", path, error.text);
    json_decref(settings);
    fclose(file);
    return result;
}

aclError aclInit(const char *configPath)
{
    HOST_ENTER();
    ACL_LOCKED();
    if (init_count == 0 && configPath && *configPath)
        ACL_TRY(read_configuration(configPath));
    finalized = false;
    /* Programs are told to ignore this code, so it is not the thread's last error. */
    return init_count++ ? ACL_ERROR_REPEAT_INITIALIZE : ACL_SUCCESS;
}

aclError aclFinalize(void)
{
    HOST_ENTER();
    ACL_LOCKED();
    if (finalized)
        return acl_fail(ACL_ERROR_REPEAT_FINALIZE, "ACL is already finalised");
    init_count = 0;
    finalized = true;
    return ACL_SUCCESS;
}

aclError aclFinalizeReference(uint64_t *refCount)
{
    HOST_ENTER();
    ACL_LOCKED();
    if (refCount)
        *refCount = init_count ? init_count - 1 : 0;
    if (init_count == 0)
        return acl_fail(ACL_ERROR_REPEAT_FINALIZE, "no aclInit is left to match");
    finalized = --init_count == 0;
    return ACL_SUCCESS;
}
