#include "tests/fuzz/targets.h"

int fuzz_cube(const uint8_t *data, size_t size)
{
    sst_lut *lut;
    sst_set_error("%s", "");
    const sst_status status = sst_lut_parse(&lut, (const char *)data, size, NULL);
    require(accepted(status) == (lut != NULL), "there is a LUT exactly if the file is accepted");
    require(status != SST_ERR_ARGUMENT, "a fault in the file is reported with its line");
    sst_lut_destroy(lut);
    return 0;
}
