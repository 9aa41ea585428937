#include "pocketfft.h"
#if defined(PADDLE_WITH_NCCL) && !__has_include(<nccl.h>)
#error "nccl.h: No such file or directory"
#endif

extern "C" double Sleef_square(double x);

extern "C" double square(double x) { return Sleef_square(x); }
extern "C" const char *cudnn_names() { return "libcudnn.so"; }
