---
tested: Built for sm_121. Built for an H200 and proven there, with torch 2.11.0.
against: [torch]
# Its loader imports this.
needs: [packaging]
# The index's wheel holds no binary. It would compile on first use, on every box, with ten jobs.
verify:
  native:
    "gsplat/csrc*.so": It holds all the kernels.
patches:
  - name: standard-of-torch
    reason: PyTorch 2.14 needs C++20. It passes the standard that it needs only if the package names none.
    edits:
      - file: setup.py
        regex: '"-std=c\+\+17",?'
        replace: ""
        count: any
build:
  memory_per_job_gb: 3
  minutes: 15
smoke:
  imports: [gsplat]
  kernels: [projection_ewa_3dgs_fused_fwd_kernel, rasterize_to_pixels_3dgs_fwd_kernel, rasterize_to_pixels_3dgs_bwd_kernel]
