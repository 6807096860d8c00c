/* What the race and definedness checker sees of these calls. */
#include "check/scene.h"

TestSuite(checked, .timeout = 60);

static const struct run_options PLAIN = {0};
static const acsim_local TMP = {8 * TILE_SIZE, 8 * TILE_SIZE, 0, ACSIM_UB};

SCENE(padded_rows)
{
    enum { COLUMNS = TILE / 2, USED = 20 };
    acsim_local src = tile(0), scales = tile(1), first = tile(2), second_row = src;
    second_row.offset += COLUMNS * sizeof(float);
    CLEAR(src, USED);
    CLEAR(second_row, USED);
    CLEAR(scales, COLUMNS);
    acsim_dequant(ACSIM_F32, ACSIM_F32, first, src, (acsim_factor){&scales}, &TMP,
                  (acsim_dequant_shape){2, COLUMNS, COLUMNS, false, -1});
    acsim_maths_apply((acsim_maths){ACSIM_MATHS_TANH, ACSIM_F32}, tile(3), &first, NULL, 0, &TMP, TILE);
    acsim_cumsum(ACSIM_F32, tile(4), NULL, tile(3), NULL, 2, COLUMNS, false);
    PUT(tile(5), 0, BLAMED(GET(tile(4), COLUMNS + USED - !scene->wrong)));
}

Test(checked, unwritten_padding_spoils_only_its_own_lanes)
{
    expect_pair(padded_rows, PLAIN, "uninitialised", "undefined");
}

SCENE(load_into_the_temporary)
{
    acsim_local src = tile(0);
    CLEAR(src, TILE);
    acsim_maths_apply((acsim_maths){ACSIM_MATHS_GELU, ACSIM_F32}, tile(1), &src, NULL, 0, &TMP, TILE);
    if (!scene->wrong)
        ORDER(V, MTE2);
    BLAMED(LOAD(TMP, scene->in));
}

Test(checked, the_temporary_counts_as_written)
{
    expect_pair(load_into_the_temporary, PLAIN, "pipe-race", "write-after-write");
}
