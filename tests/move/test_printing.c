#include "move/scene.h"

#include <criterion/redirect.h>
#include <stdio.h>

TestSuite(printing, .init = cr_redirect_stdout, .timeout = 60);

static const char *output_of(void (*kernel)(const void *), uint32_t blocks)
{
    static char text[1 << 15];
    struct run_result result = run_kernel(kernel, NULL, (struct run_options){.blocks = blocks});
    expect_clean(result);
    fclose(stdout);
    text[fread(text, 1, sizeof text - 1, cr_get_redirected_stdout())] = '\0';
    return text;
}

static void conversions(__attribute__((unused)) const void *args)
{
    acsim_printf("%d %5ld %x %hhu|", INT64_C(1) << 40, INT64_C(-3), UINT64_C(0xabcdef012345), UINT64_C(200));
    acsim_printf("%.2f %s 100%%d\nnext\n", 0.5, "%d");
    acsim_host_printf("silent\n");
}

Test(printing, integers_are_wide_and_lines_name_their_core)
{
    cr_expect_str_eq(output_of(conversions, 1),
                     "[AIV Block 0/1] 1099511627776    -3 abcdef012345 200|0.50 %d 100%d\n[AIV Block 0/1] next\n");
}

static void two_lines(__attribute__((unused)) const void *args)
{
    for (int i = 0; i < 50; i++)
        acsim_printf("a\nb\n");
}

Test(printing, the_lines_of_one_call_stay_together)
{
    const char *text = output_of(two_lines, 8);
    for (int call = 0; call < 8 * 50; call++) {
        char expected[64];
        int size = snprintf(expected, sizeof expected, "[AIV Block %c/8] a\n[AIV Block %c/8] b\n", text[11], text[11]);
        cr_assert(strncmp(text, expected, size) == 0, "%.80s", text);
        text += size;
    }
}

static void dumps(__attribute__((unused)) const void *args)
{
    void *data = acsim_local_pointer(ub_at(64));
    memcpy(data, (uint16_t[]){0x3c00, 0xc100, 0xffff}, 6);
    acsim_dump_local(ub_at(64), (acsim_dump){ACSIM_F16, 5, 2});
    acsim_dump_pointer(data, (acsim_dump){ACSIM_I16, 6, 3, 2, (uint32_t[]){2, 2}});
    acsim_print_tensor(64, "int4b_t", 4);
    acsim_print_tensor((uintptr_t)data, "uint16_t", 3);
    acsim_print_tensor(196600, "float", 3);
}

Test(printing, tensors_print_flat_or_in_their_shape)
{
    cr_expect_str_eq(output_of(dumps, 1), "DumpTensor: desc=5, addr=0x40, data_type=float16, position=UB, dump_size=2\n"
                                          "[1.000000, -2.500000]\n"
                                          "DumpTensor: desc=6, addr=0x40, data_type=int16, position=UB, dump_size=3\n"
                                          "the shape holds 4 elements\n"
                                          "[[15360,-16128],\n[-1,-]]\n"
                                          "[0, 0, -4, 3]\n"
                                          "[15360, 49408, 65535]\n"
                                          "acsim: UB ends 8 bytes after that address\n");
}
