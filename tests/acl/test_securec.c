#include <criterion/criterion.h>
#include <securec.h>

static char text[8];

static void expect_result(int result, int expected, const char *content, int line)
{
    cr_expect(result == expected && strcmp(text, content) == 0, "line %d: %d and \"%s\"", line, result, text);
    strcpy(text, "abcd");
}

/* Each call starts with "abcd" in `text`. */
#define LEAVES(content, code, call) expect_result(call, code, content, __LINE__)

static void set_text(void)
{
    strcpy(text, "abcd");
}

TestSuite(securec, .init = set_text, .timeout = 60);

Test(securec, bytes)
{
    LEAVES("xycd", 0, memcpy_s(text, 2, "xy", 2));
    LEAVES("abcd", 34, memcpy_s(text, 0, "xy", 0));
    LEAVES("abcd", 34, memcpy_s(text, 0x80000000, "xy", 2));
    LEAVES("abcd", 22, memcpy_s(NULL, 8, "xy", 2));
    LEAVES("", 150, memcpy_s(text, 8, NULL, 2));
    LEAVES("", 162, memcpy_s(text, 1, "xy", 2));
    LEAVES("", 182, memcpy_s(text, 8, text + 1, 2));
    LEAVES("bccd", 0, memmove_s(text, 8, text + 1, 2));
    LEAVES("--cd", 0, memset_s(text, 8, '-', 2));
    LEAVES("---d", 162, memset_s(text, 3, '-', 9));
}

Test(securec, strings)
{
    char *rest = NULL;
    LEAVES("1234567", 0, strcpy_s(text, 8, "1234567"));
    LEAVES("", 162, strcpy_s(text, 8, "12345678"));
    LEAVES("12", 0, strncpy_s(text, 8, "123456789", 2));
    LEAVES("abcd123", 0, strcat_s(text, 8, "123"));
    LEAVES("", 162, strcat_s(text, 8, "1234"));
    LEAVES("", 150, strcat_s(text, 4, "1"));
    LEAVES("abcd1", 0, strncat_s(text, 8, "123456789", 1));
    LEAVES("ab", 0, strtok_s(text, "c", &rest) != text);
    LEAVES("1234567", 7, sprintf_s(text, 8, "%d", 1234567));
    LEAVES("", -1, sprintf_s(text, 8, "%d", 12345678));
    LEAVES("123", 3, snprintf_s(text, 8, 3, "%d", 123));
    LEAVES("123", -1, snprintf_s(text, 8, 3, "%d", 1234));
    LEAVES("1234567", -1, snprintf_s(text, 8, 99, "%d", 12345678));
}
