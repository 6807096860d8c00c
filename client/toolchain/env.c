/* `acsim env`: the toolkit's set_env.sh holds the settings, and this says where it is. */
#include "places.h"
#include "toolchain.h"
#include "words.h"

static const char usage[] = "usage: eval \"$(acsim env)\"\n"
                            "Prints the shell settings under which a project's CMake files, Makefiles and scripts\n"
                            "find acsim in place of the toolkit.\n";

static void print_quoted(const char *text)
{
    putchar('\'');
    for (; *text; text++) {
        if (*text == '\'')
            fputs("'\\'", stdout);
        putchar(*text);
    }
    putchar('\'');
}

int toolchain_env(int argc, char **argv)
{
    if (argc > 1) {
        bool asked = text_in(argv[1], "-h --help");
        fputs(usage, asked ? stdout : stderr);
        return asked ? 0 : 2;
    }
    SCOPED char *path = formatted("%s/settings.sh", installation()->toolkit);
    struct bytes settings = {0};
    if (!read_file(path, &settings))
        return 1;
    fputs("export ASCEND_HOME_PATH=", stdout);
    print_quoted(installation()->toolkit);
    putchar('\n');
    /* Without the comments, which would swallow the rest if the caller left out the quotes. */
    for (char *rest = settings.data, *line; (line = strsep(&rest, "\n"));) {
        if (*line && *line != '#')
            puts(line);
    }
    free(settings.data);
    return fflush(stdout) != 0;
}
