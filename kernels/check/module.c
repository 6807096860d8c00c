#include "check/module.h"

#include <link.h>
#include <stdatomic.h>
#include <stdlib.h>

static _Atomic(struct module *) known;

static struct module *find_known(uintptr_t address)
{
    struct module *module = known;
    while (module && !module_contains(module, address))
        module = module->next;
    return module;
}

/* The loader's lock is held here, so one thread at a time adds to the list. */
static int add_if_it_holds(struct dl_phdr_info *info, size_t size, void *address)
{
    (void)size;
    for (int i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        uintptr_t start = info->dlpi_addr + segment->p_vaddr;
        if (segment->p_type != PT_LOAD || (uintptr_t)address - start >= segment->p_memsz)
            continue;
        struct module *module = find_known((uintptr_t)address) ? NULL : malloc(sizeof *module);
        if (module) {
            const char *path = realpath(info->dlpi_name[0] ? info->dlpi_name : "/proc/self/exe", NULL);
            *module = (struct module){path ? path : "a deleted file", info->dlpi_addr, start, start + segment->p_memsz,
                                      known};
            known = module;
        }
        return 1;
    }
    return 0;
}

const struct module *module_at(uintptr_t address)
{
    if (address && !find_known(address))
        dl_iterate_phdr(add_if_it_holds, (void *)address);
    return find_known(address);
}

bool module_owns_path(const char *path)
{
    const struct module *module = known;
    while (module && module->path != path)
        module = module->next;
    return module != NULL;
}
