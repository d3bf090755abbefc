/* NVIDIA Performance Primitives, for peers. Use it under `#if SST_HAVE_NPP`. */
#pragma once

#if SST_HAVE_NPP
#include <npp.h>

/* The last argument of NPP's _Ctx functions, for bench_stream(). */
NppStreamContext bench_npp(void);
#endif
