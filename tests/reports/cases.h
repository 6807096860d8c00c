/* Runs the programs under programs/, whose comments say what must be reported. */
#ifndef REPORTS_CASES_H
#define REPORTS_CASES_H

/* Builds programs/`name`.asc as ./`name`, in the scratch folder. */
void build_cases(const char *name, const char *flags);

/* Runs every case of a built program. Each must report what its comments say, at those lines, and nothing else. */
void check_cases(const char *name);

#endif
