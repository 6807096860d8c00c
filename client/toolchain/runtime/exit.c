/* `acsim cc` links a program's calls of _exit to these, because they skip the hook that fails a run with errors. */
#include <acsim/acsim.h>
#include <unistd.h>

ACSIM_API _Noreturn void __wrap__exit(int status);
ACSIM_API _Noreturn void __wrap__Exit(int status) __attribute__((alias("__wrap__exit")));

void __wrap__exit(int status)
{
    _exit(acsim_exit_status(status));
}
