---
tested: Judged. 2.11.0 is proven on an H200.
against: [torch]
gpu_since: {aarch64: "2.11"}
# 2.11.0 does not declare torch. torchaudio.load and save are calls of torchcodec.
needs: [torch, torchcodec]
smoke:
  imports: [torchaudio]
  kernels: [iir_cu_kernel]
