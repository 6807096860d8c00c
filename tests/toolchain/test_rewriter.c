/* The rewriter by itself: what needs no compiler to check. */
#include "rewrite/rewrite.h"
#include "support/device.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

TestSuite(rewriter, .timeout = 60);

static void expect_rewritten(const char *source, struct rewrite_options options, const char *fragment)
{
    struct rewritten result = rewrite(source, strlen(source), &options);
    const char *text = *result.errors ? result.errors : result.text;
    cr_expect(strstr(text, fragment) != NULL, "no \"%s\" in:\n%s", fragment, text);
    rewritten_free(&result);
}

Test(rewriter, infers_the_cores_from_the_code_that_a_kernel_reaches)
{
    static const char *const helpers = "class Cube { __aicore__ void Process(); };\n"
                                       "class Vector { __aicore__ void Process() { TQue<TPosition::VECIN, 1> q; } };\n"
                                       "using Product = AscendC::Matmul<A, B, C>;\n"
                                       "template <class T> __aicore__ void Meet() { SyncAll(); }\n";
    static const char *const cases[][3] = {
        {"", "Vector v; v.Process();", "ACSIM_KERNEL_VECTOR"},
        {"", "Cube c; c.Process();", "ACSIM_KERNEL_CUBE"},
        {"", "Cube c; Vector v;", "ACSIM_KERNEL_MIX_1_2"},
        {"", "Vector v; Meet<int>();", "ACSIM_KERNEL_MIX_0_1"},
        {"", "Cube c; Meet<int>();", "ACSIM_KERNEL_MIX_1_0"},
        {"", "Product p;", "ACSIM_KERNEL_MIX_1_2"},
        {"#define ASCENDC_CUBE_ONLY\n", "Product p;", "ACSIM_KERNEL_CUBE"},
        {"__acsim_task_type__(default, CHOSEN);", "Cube c;", "task_type<CHOSEN>"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char source[1024];
        snprintf(source, sizeof source,
                 "%s%s__global__ __aicore__ void k() { %s }\n__aicore__ void Cube::Process() { Mmad(c, a, b, p); }",
                 cases[i][0], helpers, cases[i][1]);
        expect_rewritten(source, (struct rewrite_options){0}, cases[i][2]);
    }
}

Test(rewriter, the_flag_overrules_inference_but_not_the_source)
{
    struct rewrite_options options = {.type_given = true, .type = ACSIM_KERNEL_MIX_1_1};
    expect_rewritten("__global__ void k() { Mmad(); }", options, "ACSIM_KERNEL_MIX_1_1");
    expect_rewritten("__global__ __cube__ void k() {}", options, "ACSIM_KERNEL_CUBE");
}

Test(rewriter, explains_what_it_cannot_rewrite)
{
    static const char *const cases[][2] = {
        {"# 7 \"a \\\"b\\\".asc\"\nvoid f() {\nk<<<1, 0>>(); }", "a \"b\".asc:8: error: a launch is written"},
        {"void f() { <<<1>>>(); }", "a launch is written"},
        {"__ubuf__ int table[4];", "__ubuf__ array only inside a function"},
        {"void f() { __ca__ int a[2] = {1, 2}; }", "takes no initialiser"},
        {"__global__ __aicpu__ int k(void *) { return 0; }", "AI CPU"},
        {"__aicore__ void f(__gm__ int *to) {}\n__aicore__ void f(__ubuf__ int *from) {}",
         ":2: error: this function and the one at line 1 differ only by address spaces"},
        {"namespace a { __aicore__ void f(__gm__ int *) {} } __aicore__ void f(int *) {} /* legal */", "/* legal */"},
        {"__global__ struct S {};", "not a function"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect_rewritten(cases[i][0], (struct rewrite_options){0}, cases[i][1]);
}

Test(rewriter, asks_for_a_copy_for_each_kind_of_core_only_where_the_kind_must_be_constant)
{
    static const struct {
        const char *source;
        bool constant;
    } cases[] = {
        {"if constexpr (g_coreType == AIV) {}", true},      {"Worker<int, g_coreType, 2> worker;", true},
        {"constexpr bool cube = g_coreType == AIC;", true}, {"if (g_coreType == AIV) {}", false},
        {"constexpr int n = 1; g_coreType = AIV;", false},  {"if (i < n && Get<int>(g_coreType)) {}", false},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct rewritten result = rewrite(cases[i].source, strlen(cases[i].source), &(struct rewrite_options){0});
        cr_expect(result.needs_constant_core_kind == cases[i].constant, "%s", cases[i].source);
        rewritten_free(&result);
    }
}

Test(rewriter, leaves_standard_cxx_alone)
{
    static const char source[] =
        "auto a = 1'000 << 2, b = c[aicore] + d<e<f<int>>>(g);\n"
        "auto s = R\"x(\n#define __global__ )\" k<<<1>>>()\n)x\", t = \"\\\" __ubuf__ int a[1];\";\n"
        "friend int operator<<<T>(int, T); char q = '\"'; void f() { while (*p); }\n";
    struct rewritten result = rewrite(source, strlen(source), &(struct rewrite_options){0});
    cr_expect_str_eq(result.text, source);
    rewritten_free(&result);
}

/* The number that a compiler would give the last line. */
static unsigned long last_line(const char *text)
{
    unsigned long line = 1;
    for (; (text = strchr(text, '\n')); text++)
        line = strncmp(text, "\n# ", 3) == 0 ? strtoul(text + 3, NULL, 10) - 1 : line + 1;
    return line;
}

Test(rewriter, keeps_every_line_in_place_whatever_the_input)
{
    static const char *const pieces[] = {
        "__global__ ",
        "__aicore__ ",
        "__ubuf__ ",
        "__mix__",
        "__acsim_task_type__",
        "__kfc_workspace__ ",
        "k",
        "T ",
        "<<<",
        ">>>",
        "<",
        ">",
        "(",
        ")",
        "{",
        "}",
        "[",
        "]",
        ";",
        ",",
        "::",
        "=",
        "\n",
        "\"",
        "'",
        "void k(T a, T *b) {",
        "k<<<1,\n0>>>(",
        "template ",
        "namespace ",
        "extern ",
        "while",
        "default",
        "class ",
        "g_coreType ",
        "aicore",
        "\n# 3 \"f\"\n",
        "\n#define HAVE_WORKSPACE\n",
        "\xff",
        "1",
    };
    uint64_t random = 1;
    for (int round = 0; round < 20000; round++) {
        char source[1024] = "", *end = source;
        for (uint64_t left = test_random(&random) % 32; left > 0; left--)
            end = stpcpy(end, pieces[test_random(&random) % (sizeof pieces / sizeof *pieces)]);
        struct rewrite_options options = {.core_kind = round % 3, .launch_functions = round % 2};
        struct rewritten result = rewrite(source, end - source, &options);
        cr_assert(last_line(result.text) == last_line(source), "%s", source);
        rewritten_free(&result);
    }
}
