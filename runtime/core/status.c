#include "core/status.h"

const char *hec_status_message(hec_status status) {
  switch (status) {
  case HEC_OK: return "success";
  case HEC_ERROR_NULL_POINTER: return "a pointer is null";
  case HEC_ERROR_MISALIGNED: return "a buffer is not aligned to the size of its words";
  case HEC_ERROR_RESULTS_OVERLAP: return "two results overlap";
  case HEC_ERROR_BATCH_OVERLAP:
    return "in either order, a result of the batch would overwrite an operand of a later item";
  case HEC_ERROR_WRONG_KEY:
    return "a prepared key is of another program, code path or group of keys";
  case HEC_ERROR_WRONG_CONTEXT: return "the context is of another program";
  case HEC_ERROR_INVALID_ARGUMENT: return "an index, size or scale is out of range";
  case HEC_ERROR_BUSY: return "the context is running another call; give each thread a clone";
  case HEC_ERROR_OUT_OF_MEMORY: return "out of memory";
  case HEC_ERROR_THREAD_COUNT:
    return "the thread count (HEC_NUM_THREADS) must be a whole number from 1 to 1024";
  case HEC_ERROR_THREAD_START: return "the system refused to start a thread; ask for fewer";
  case HEC_ERROR_UNSUPPORTED_CPU:
    return "this CPU lacks the instructions of the target; compile with --target=cpu";
  case HEC_ERROR_EVEN_AUTOMORPHISM: return "the exponent of an automorphism is even";
  case HEC_ERROR_NO_RANDOMNESS: return "the system's random source is not available";
  case HEC_ERROR_NOT_FINITE: return "a value is NaN or infinite";
  case HEC_ERROR_VALUE_TOO_LARGE:
    return "a scaled value does not fit its modulus or a double; check the scale";
  case HEC_ERROR_WRONG_EXPORT:
    return "the program has no export of that name with the expected parameters and sizes";
  case HEC_ERROR_NO_GPU: return "no NVIDIA GPU was found, or its driver is too old for this CUDA";
  case HEC_ERROR_WRONG_GPU:
    return "the current GPU, or that of a buffer or key, is not the GPU of the context";
  case HEC_ERROR_HOST_MEMORY: return "a buffer is in the host's memory, not the GPU's";
  case HEC_ERROR_NO_MEMBER: return "the family of exports has no member with this index";
  case HEC_ERROR_FPGA: return "XRT could not load or run the design that HEC_XCLBIN names";
  case HEC_ERROR_INSECURE: return "the parameters give less than 128-bit security";
  case HEC_ERROR_FILE: return "a file cannot be read or written";
  case HEC_ERROR_DAMAGED_FILE: return "a file is truncated, altered, or in an unknown format";
  case HEC_ERROR_SECRET_KEY_EXISTS: return "a secret key is never overwritten";
  case HEC_ERROR_MISMATCH: return "a key or ciphertext is of another kind, shape or parameters";
  case HEC_ERROR_OTHER_SECRET: return "a key and a ciphertext belong to different secret keys";
  case HEC_ERROR_MISSING_KEY: return "the program needs a key that it was not given";
  case HEC_ERROR_NOISE: return "a ciphertext has too much noise";
  case HEC_ERROR_STOPPED: return "the progress function stopped the work";
  case HEC_ERROR_CUDA: break;
  }
  return status >= HEC_ERROR_CUDA ? "a CUDA call failed; hec_cuda_message() names the cause"
                                  : "unknown status";
}
