/* The subcommands of acsim. argv[0] is the subcommand's name, and the result is the exit status. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

enum { EXIT_USAGE = 2 };

int command_run(int argc, char **argv);
int command_status(int argc, char **argv);

#endif
