// Softmax with a temperature: our kernel divides, and cuDNN does the rest.
#include <cuda_runtime.h>
#include <cudnn.h>

namespace {

struct Failure {
  const char *message;
};

void check(cudaError_t status) {
  if (status != cudaSuccess) throw Failure{cudaGetErrorString(status)};
}

void check(cudnnStatus_t status) {
  if (status != CUDNN_STATUS_SUCCESS) throw Failure{cudnnGetErrorString(status)};
}

__global__ void divide(float *values, int count, float divisor) {
  const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < count) values[index] /= divisor;
}

struct Resources {
  float *input = nullptr;
  float *output = nullptr;
  cudnnHandle_t cudnn = nullptr;
  cudnnTensorDescriptor_t shape = nullptr;
};

void compute(Resources &gpu, float *values, int count, float temperature) {
  const size_t bytes = count * sizeof(float);
  check(cudaMalloc(&gpu.input, bytes));
  check(cudaMalloc(&gpu.output, bytes));
  check(cudaMemcpy(gpu.input, values, bytes, cudaMemcpyHostToDevice));

  constexpr int threads = 256;
  divide<<<(count - 1) / threads + 1, threads>>>(gpu.input, count, temperature);
  check(cudaGetLastError());  // Code for another GPU fails here.

  const float one = 1, zero = 0;
  check(cudnnCreate(&gpu.cudnn));
  check(cudnnCreateTensorDescriptor(&gpu.shape));
  check(cudnnSetTensor4dDescriptor(gpu.shape, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 1, count, 1, 1));
  check(cudnnSoftmaxForward(gpu.cudnn, CUDNN_SOFTMAX_ACCURATE, CUDNN_SOFTMAX_MODE_INSTANCE,
                            &one, gpu.shape, gpu.input, &zero, gpu.shape, gpu.output));
  check(cudaMemcpy(values, gpu.output, bytes, cudaMemcpyDeviceToHost));
}

// Runs every step, even after one has failed, and keeps the first failure's message.
struct Steps {
  const char *error = nullptr;

  template <typename Step>
  void run(Step step) {
    try {
      step();
    } catch (const Failure &failure) {
      if (!error) error = failure.message;
    }
  }
};

}  // namespace

// Replaces the values with their softmax. Returns null, or what went wrong.
extern "C" const char *softmax(float *values, int count, float temperature) {
  Resources gpu;
  Steps steps;
  steps.run([&] { compute(gpu, values, count, temperature); });
  if (gpu.shape) steps.run([&] { check(cudnnDestroyTensorDescriptor(gpu.shape)); });
  if (gpu.cudnn) steps.run([&] { check(cudnnDestroy(gpu.cudnn)); });
  if (gpu.output) steps.run([&] { check(cudaFree(gpu.output)); });
  if (gpu.input) steps.run([&] { check(cudaFree(gpu.input)); });
  return steps.error;
}
