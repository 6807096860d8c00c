#include "lib/call.h"

#include "check/module.h"

static __thread struct host_call current;

void host_enter(const char *name, const void *return_address)
{
    static _Atomic(const struct module *) library;
    if (!library)
        library = module_at((uintptr_t)host_enter);
    if (!module_contains(library, (uintptr_t)return_address))
        current = (struct host_call){name, return_address};
}

struct host_call host_current_call(void)
{
    return current.name ? current : (struct host_call){"acsim", NULL};
}
