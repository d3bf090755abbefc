#include "tests/fuzz/targets.h"

int fuzz_keyframes(const uint8_t *data, size_t size)
{
    sst_path *path;
    sst_set_error("%s", "");
    if (!accepted(sst_path_parse(&path, (const char *)data, size)))
        return 0;
    for (int step = -2; step <= 18; step++) {
        sst_camera view = {.fov = 90};
        sst_camera input = {0};
        require(accepted(sst_path_apply(path, sst_path_end(path) * step / 16, &view, &input)) &&
                    isfinite(view.yaw + view.pitch + view.roll + view.vfov + input.yaw + input.pitch +
                             input.roll),
                "a path has finite values at all times");
        require(view.fov >= 0 && view.fov <= 360 + 1e-9, "a path does not overshoot its keys");
    }
    sst_path_destroy(path);
    return 0;
}
