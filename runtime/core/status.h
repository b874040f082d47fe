// What every function of the runtime that can fail returns.
#ifndef HEC_CORE_STATUS_H
#define HEC_CORE_STATUS_H

#ifdef __cplusplus
extern "C" {
#endif

typedef enum hec_status {
  HEC_OK = 0,
  HEC_ERROR_NULL_POINTER,
  HEC_ERROR_MISALIGNED,
  HEC_ERROR_RESULTS_OVERLAP,
  HEC_ERROR_BATCH_OVERLAP,
  HEC_ERROR_WRONG_KEY,
  HEC_ERROR_WRONG_CONTEXT,
  HEC_ERROR_INVALID_ARGUMENT,
  HEC_ERROR_BUSY,
  HEC_ERROR_OUT_OF_MEMORY,
  HEC_ERROR_THREAD_COUNT,
  HEC_ERROR_THREAD_START,
  HEC_ERROR_UNSUPPORTED_CPU,
  HEC_ERROR_EVEN_AUTOMORPHISM,
  HEC_ERROR_NO_RANDOMNESS,
  HEC_ERROR_NOT_FINITE,
  HEC_ERROR_VALUE_TOO_LARGE,
  HEC_ERROR_WRONG_EXPORT,
  HEC_ERROR_NO_GPU,
  HEC_ERROR_WRONG_GPU,
  HEC_ERROR_HOST_MEMORY,
  HEC_ERROR_NO_MEMBER,
  HEC_ERROR_FPGA,
  // A failed CUDA call gives this plus its cudaError_t.
  HEC_ERROR_CUDA = 1 << 16,
} hec_status;

// A constant string that names the cause.
const char *hec_status_message(hec_status status);

#ifdef __cplusplus
}
#endif

#endif
