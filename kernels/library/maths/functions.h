/* The rows of ACSIM_MATHS. */
#ifndef LIBRARY_MATHS_FUNCTIONS_H
#define LIBRARY_MATHS_FUNCTIONS_H

#include <acsim/maths.h>

enum trait {
    HALVES = 1,         /* every step on halves is rounded to half; otherwise only the result is */
    HALVES_ON_2201 = 2, /* the same on that chip alone */
    IN_PLACE = 4,       /* the reference lets dst be a source */
    IN_DST = 8,         /* unless it widens them, dav-2201 writes dst before it has finished with the sources */
    REUSES = 16,        /* with isReuseSource, a float source serves as one of the temporary's copies */
    NO_FLOAT_TMP = 32,  /* for floats the host asks for a temporary that dav-2201 never touches */
    NO_TMP = 64,        /* the same for every type */
};

struct function {
    const char *name;
    unsigned types_2201;
    unsigned added_on_3510;
    uint8_t half_copies;
    uint8_t float_copies;
    unsigned traits;
};

extern const struct function MATHS_FUNCTIONS[ACSIM_MATHS_COUNT];

bool maths_reuses_source(acsim_maths function);

/* What the device really uses of a temporary. It is acsim_maths_tmp_size, or nothing. */
acsim_tmp_size maths_tmp_used(acsim_maths function, acsim_arch arch, int64_t count);

#endif
