---
gb10_require_gpu: false
# Compiling every package's bytecode takes minutes under emulation.
gb10_bytecode: false
