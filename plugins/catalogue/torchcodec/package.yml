---
tested: Judged. 0.17.0 is proven on an H200.
against: [torch]
# It declares no dependency.
needs: [torch]
gpu_since: {aarch64: "0.11"}
# 0.11 has no kernels of its own, and still decodes on the GPU, through NVDEC and the toolkit's NPP.
verify: {gpu_code: false}
run:
  apt: [ffmpeg]
smoke:
  imports: [torchcodec]
