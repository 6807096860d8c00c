/* What a chip lacks does not compile, and the message says which chip and which call. */
#include "support/process.h"

#include <criterion/criterion.h>
#include <string.h>

TestSuite(vector_refusals, .init = scratch_enter, .fini = scratch_leave, .timeout = 60);

Test(vector_refusals, dav_2201_refuses_what_only_dav_3510_has)
{
    static const char COMPILE[] =
        "echo '#include <acsim_api/vector.h>\n"
        "using namespace AscendC;\n"
        "void f(LocalTensor<bfloat16_t> b, LocalTensor<half> h, LocalTensor<int32_t> n) {\n"
        "Add(b, b, b, 8); Subs(h, h, half(1), 8); Cast(b, h, RoundMode::CAST_RINT, 8); Duplicate(h, h, 8);\n"
        "Or(n, n, n, 8, 1, {}); }' | c++ -std=c++17 -fsyntax-only -D__NPU_ARCH__=%d "
        "-I\"$SOURCE/kernels/include\" -I\"$SOURCE/kernels/include/ascendc\" -x c++ -";
    struct command refused = run_command(COMPILE, 2201);
    assert_status(refused, 1);
    expect_output(refused, "Add: dav-2201 does not have it for this type");
    expect_output(refused, "Subs: dav-2201 does not have it");
    expect_output(refused, "Cast: dav-2201 does not have it between these types");
    expect_output(refused, "Duplicate: dav-2201 does not take the value from a tensor");
    expect_output(refused, "Or: this type has only the form that takes a count");
    struct command accepted = run_command(COMPILE, 3510);
    assert_status(accepted, 0);
}
