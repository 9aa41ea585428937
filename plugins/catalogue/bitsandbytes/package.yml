---
tested: Judged. 0.51.0 is proven on an H200.
advice: Old releases, such as 0.42.0, install on any CPU but hold x86 code.
smoke:
  imports: [bitsandbytes]
  kernels: [kQuantizeBlockwise, kDequantizeBlockwise]
