/* A stretch of GM and one of UB, full of random bytes, beside copies that a plain reference changes. */
#ifndef MOVE_SCENE_H
#define MOVE_SCENE_H

#include "support/device.h"

#include <acsim/kernel.h>
#include <criterion/criterion.h>
#include <string.h>

enum { SCENE_SIZE = 16 << 10 };

struct scene {
    uint64_t seed;
    bool wide; /* on dav-3510 */
    uint8_t *gm, *ub;
    uint8_t want_gm[SCENE_SIZE], want_ub[SCENE_SIZE];
    void (*play)(struct scene *scene);
    int failed_round;
};

static inline uint32_t pick(struct scene *scene, uint32_t least, uint32_t most)
{
    return least + test_random(&scene->seed) % (most - least + 1);
}

static inline acsim_local ub_at(uintptr_t offset)
{
    return acsim_local_at(ACSIM_UB, (void *)offset);
}

static inline void play_rounds(const void *args)
{
    struct scene *scene = (struct scene *)args;
    scene->ub = acsim_local_pointer(ub_at(0));
    for (int round = 1; round <= 200 && !scene->failed_round; round++) {
        for (size_t at = 0; at < SCENE_SIZE; at += 8) {
            memcpy(scene->want_gm + at, &(uint64_t){test_random(&scene->seed)}, 8);
            memcpy(scene->want_ub + at, &(uint64_t){test_random(&scene->seed)}, 8);
        }
        memcpy(scene->gm, scene->want_gm, SCENE_SIZE);
        memcpy(scene->ub, scene->want_ub, SCENE_SIZE);
        scene->play(scene);
        if (memcmp(scene->gm, scene->want_gm, SCENE_SIZE) != 0 || memcmp(scene->ub, scene->want_ub, SCENE_SIZE) != 0)
            scene->failed_round = round;
    }
}

/* `play` makes one random call and does the same to want_gm and want_ub. Every byte of both must then agree. */
static inline void check_property(void (*play)(struct scene *scene), const char *chip)
{
    static struct scene scene;
    scene =
        (struct scene){.seed = 7, .wide = strcmp(chip, "dav-3510") == 0, .gm = test_gm_alloc(SCENE_SIZE), .play = play};
    struct run_result result = run_kernel(play_rounds, &scene, (struct run_options){.soc = chip, .check_gm = true});
    expect_clean(result);
    cr_expect(scene.failed_round == 0, "round %d differs on %s", scene.failed_round, chip);
}

#endif
