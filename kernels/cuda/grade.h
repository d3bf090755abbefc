/* Applies a LUT to a CUDA frame. */
#pragma once

#include "kernels/cuda/runtime.h"
#include "kernels/math/grade.h"

BEGIN_C

sst_status cuda_grade(const grade_job *job, sst_stream stream);

END_C
