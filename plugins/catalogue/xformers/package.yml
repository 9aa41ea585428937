---
tested: Judged. 0.0.36 is proven on an H200, without attention.
against: [torch]
# Its own kernels are Triton's. Its attention has moved to mslk, whose release on PyPI is empty.
verify: {compiles: true}
advice: Take 0.0.36 or later, which needs no build. Its attention needs mslk from PyTorch's own index.
smoke:
  imports: [xformers]
  kernels: [_rms_norm_kernel]
