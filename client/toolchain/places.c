#include "places.h"

#include "memory.h"

#include <dirent.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <unistd.h>

static char *temporary_folder;

const struct installation *installation(void)
{
    static struct installation tree;
    if (tree.lib)
        return &tree;
    SCOPED char *program = realpath("/proc/self/exe", NULL);
    if (!program)
        err(1, "cannot tell where acsim is installed");
    const char *prefix = dirname(dirname(program));
    tree.include = formatted("%s/%s", prefix, ACSIM_INCLUDEDIR);
    tree.vendor_include = formatted("%s/acsim/ascendc", tree.include);
    tree.lib = formatted("%s/%s", prefix, ACSIM_LIBDIR);
    tree.toolkit = formatted("%s/acsim/toolkit", tree.lib);
    if (access(tree.vendor_include, R_OK) != 0)
        err(1, "this acsim is not part of an installed tree: %s", tree.vendor_include);
    return &tree;
}

/* Also runs in a signal handler, so it makes system calls only. */
void remove_folder(const char *path)
{
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return;
    _Alignas(struct dirent64) char entries[4096];
    for (ssize_t size; (size = getdents64(folder, entries, sizeof entries)) > 0;) {
        for (char *at = entries; at < entries + size; at += ((struct dirent64 *)at)->d_reclen)
            unlinkat(folder, ((struct dirent64 *)at)->d_name, 0);
    }
    close(folder);
    rmdir(path);
}

static void remove_temporary_folder(void)
{
    remove_folder(temporary_folder);
}

static void end_by_signal(int number)
{
    remove_temporary_folder();
    raise(number);
}

static void make_temporary_folder(void)
{
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : "/tmp";
    temporary_folder = formatted("%s/acsim-cc-XXXXXX", parent);
    if (!mkdtemp(temporary_folder))
        err(1, "cannot make a temporary folder in %s", parent);
    atexit(remove_temporary_folder);
    static const int signals[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        struct sigaction action;
        if (sigaction(signals[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaction(signals[i], &(struct sigaction){.sa_handler = end_by_signal, .sa_flags = SA_RESETHAND}, NULL);
    }
}

char *temporary_path(const char *name)
{
    static unsigned count;
    if (!temporary_folder)
        make_temporary_folder();
    return formatted("%s/%u-%s", temporary_folder, count++, name);
}
