---
# llama-cpp-python with CUDA, from its source package. From the root of this repository:
#   ansible-playbook site.yml -i sparks.ini -e @examples/llama_cpp/recipe.yml -e gb10_recipes=llama_cpp
gb10_custom_recipes:
  llama_cpp:
    source:
      sdist: llama-cpp-python==0.3.38
    build:
      flags:
        - -Ccmake.define.GGML_CUDA=ON
        - -Ccmake.define.CMAKE_CUDA_ARCHITECTURES={{ gb10_platform.archs | join(';') }}
        # Otherwise it links to libcuda, which a box that only builds does not have.
        - -Ccmake.define.GGML_CUDA_NO_VMM=ON
        # One wheel serves the fleet, whichever CPU built it.
        - -Ccmake.define.GGML_NATIVE=OFF
    run:
      apt: [libgomp1]
      packages: [gguf, nvidia-cublas, nvidia-cuda-runtime]
      preload:
        - "@site_packages@/nvidia/cu13/lib/libcudart.so.13"
        - "@site_packages@/nvidia/cu13/lib/libcublas.so.13"
    smoke:
      imports: [llama_cpp]
      script: |
        import tempfile

        import gguf
        import llama_cpp
        import numpy

        # A model of one layer with random weights, so that nothing is downloaded.
        width, words, tokens = 256, 64, [1, 5, 9, 2]
        rows = dict.fromkeys(["attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"], width)
        rows = {f"blk.0.{name}": count for name, count in rows.items()} | {"token_embd": words, "output": words}
        random, file = numpy.random.default_rng(0), tempfile.NamedTemporaryFile()
        writer = gguf.GGUFWriter(file.name, "llama")
        writer.add_tokenizer_model("no_vocab")
        writer.add_vocab_size(words)
        writer.add_context_length(256)
        writer.add_embedding_length(width)
        writer.add_feed_forward_length(width)
        writer.add_block_count(1)
        writer.add_head_count(4)
        writer.add_layer_norm_rms_eps(1e-5)
        for name, count in rows.items():
            writer.add_tensor(f"{name}.weight", random.normal(scale=width**-0.5, size=(count, width)).astype("float32"))
        for name in ("blk.0.attn_norm", "blk.0.ffn_norm", "output_norm"):
            writer.add_tensor(f"{name}.weight", numpy.ones(width, "float32"))
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()

        def logits(gpu_layers):
            model = llama_cpp.Llama(file.name, n_gpu_layers=gpu_layers, n_ctx=256, logits_all=True, verbose=False)
            model.eval(tokens)
            return model.scores[: len(tokens)].copy()

        on_cpu = logits(0)
        # With no GPU, llama.cpp would quietly keep every layer on the CPU.
        if not llama_cpp.llama_supports_gpu_offload():
            raise SystemExit("llama.cpp finds no GPU")
        numpy.testing.assert_allclose(logits(-1), on_cpu, atol=0.05)
