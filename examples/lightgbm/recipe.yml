---
# LightGBM with CUDA, from its source package. From the root of this repository:
#   ansible-playbook site.yml -i sparks.ini -e @examples/lightgbm/recipe.yml -e gb10_recipes=lightgbm
gb10_custom_recipes:
  lightgbm:
    source:
      sdist: lightgbm==4.7.0
    build:
      # It needs NCCL, which the toolkit lacks. pip's has no plain libnccl.so, so the library is named in full.
      pip: [nvidia-nccl-cu13]
      env:
        NCCL_ROOT: "@site_packages@/nvidia/nccl"
        CPATH: "@site_packages@/nvidia/nccl/include"
      flags:
        - -Ccmake.define.USE_CUDA=ON
        - -Ccmake.define.CMAKE_CUDA_ARCHITECTURES={{ gb10_platform.archs | join(';') }}
        - -Ccmake.define.BUILD_WITH_SHARED_NCCL=ON
        - -Ccmake.define.USE_NCCL_LIB_PATH=ON
        - -Ccmake.define.NCCL_LIBRARY=@site_packages@/nvidia/nccl/lib/libnccl.so.2
        - -Ccmake.define.CMAKE_INSTALL_RPATH=$ORIGIN/../../nvidia/nccl/lib
    run:
      apt: [libgomp1]
      packages: [nvidia-nccl-cu13]
    smoke:
      imports: [lightgbm]
      script: |
        import lightgbm
        import numpy

        features = numpy.random.default_rng(0).normal(size=(5000, 4))
        target = 3 * features[:, 0] + numpy.sin(features[:, 1])

        def error_on(device):
            model = lightgbm.train({"device_type": device, "verbosity": 0}, lightgbm.Dataset(features, target), 60)
            return numpy.mean((model.predict(features) - target) ** 2)

        gpu, cpu = error_on("cuda"), error_on("cpu")
        if not gpu < 2 * cpu:
            raise SystemExit(f"the mean squared error is {gpu} on the GPU, and {cpu} on the CPU")
        print(f"mean squared error: {gpu:.5f} on the GPU, {cpu:.5f} on the CPU")
