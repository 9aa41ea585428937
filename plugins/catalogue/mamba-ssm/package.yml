---
tested: Built for sm_121. Built for an H200 and proven there, with torch 2.11.0.
against: [torch]
verify:
  native:
    "selective_scan_cuda*.so": It holds the selective scan.
patches:
  - name: own-architectures
    reason: Without its nine fixed targets, it compiles for TORCH_CUDA_ARCH_LIST alone.
    only_if:
      - {file: setup.py, contains: cc_flag.append("-gencode")}
    edits:
      - file: setup.py
        regex: 'cc_flag\.append\("(-gencode|arch=compute_\w+,code=\w+)"\)'
        replace: "pass  # See TORCH_CUDA_ARCH_LIST."
        count: any
  - name: standard-of-torch
    reason: PyTorch 2.14 needs C++20. It passes the standard that it needs only if the package names none.
    edits:
      - file: setup.py
        regex: '"-std=c\+\+17",?'
        replace: ""
        count: any
build:
  env:
    # Otherwise setup.py downloads a wheel that was built elsewhere.
    MAMBA_FORCE_BUILD: "TRUE"
  memory_per_job_gb: 2
  minutes: 10
smoke:
  imports: [mamba_ssm]
  kernels: [selective_scan_fwd_kernel, selective_scan_bwd_kernel]
