// Kernels of a unit that tests the kind of core at compile time, and so is compiled once for each kind.
// It must not be precompiled: g++ would lose the priority of the initialiser below.
#pragma once

#include "launch.h"

#include <typeinfo>

namespace acsim
{
// `Unit` stands for the source file, so the name of this type pairs the two copies of a kernel.
template <uint32_t Unit, class Body> struct halves {
    static void run(const void *arguments)
    {
        static void (*const cube)(const void *) = acsim_cube_half_find(typeid(halves).name());
        (g_coreType == ACSIM_CORE_CUBE ? cube : run_core<Body>)(arguments);
    }
    __attribute__((constructor(200))) static void offer()
    {
        acsim_cube_half_add(typeid(halves).name(), run_core<Body>);
    }
    struct offerer {
        offerer() { offer(); }
    };
    static offerer early;
};

// Only initialisers with a priority run in the cube cores' copy. In a template, clang heeds the priority of a function,
// and g++ that of a variable.
template <uint32_t Unit, class Body>
typename halves<Unit, Body>::offerer halves<Unit, Body>::early __attribute__((init_priority(200)));

template <uint32_t Unit, class Body> void cube_half(const char *, acsim_kernel_type, build, Body)
{
    [[maybe_unused]] void *volatile instantiated = &halves<Unit, Body>::early;
}

template <uint32_t Unit, class Body>
ACSIM_FORWARD void vector_half(const char *name, acsim_kernel_type type, build how, Body body)
{
    acsim_kernel kernel = describe(name, type, body);
    kernel.entry = halves<Unit, Body>::run;
    kernel.manual_sync = how.manual_sync;
    kernel.pointers_observed = how.pointers_observed;
    acsim_kernel_call(&kernel);
}

template <int32_t Kind> constexpr int32_t core_type_constant = Kind;
} // namespace acsim
