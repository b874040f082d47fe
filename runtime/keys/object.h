// The inside of a key or ciphertext. Not for callers.
#ifndef HEC_KEYS_OBJECT_H
#define HEC_KEYS_OBJECT_H

#include "keys/file.h"

// A file's bytes up to its checksum. The labels are followed by the parameters as a C string, and
// at `offset` by the parts.
struct hec_object {
  uint8_t magic[8];
  uint64_t version, bytes, kind;
  // Random, and the same in all that belongs to one secret key.
  uint8_t secret_id[16];
  // That of the uniform halves of a key.
  uint8_t seed[32];
  uint64_t offset, part_bytes, part_count, label_count;
  // Of a ciphertext.
  uint64_t rows, slots, is_result;
  double scale;
  // The exponent of each evaluation key, or the size of each vector in a row.
  uint64_t labels[];
};

// Aligned memory that is not cleared. Unlike that of `hec_allocate`, a block of a ciphertext's size
// stays mapped for the next call. `hec_give_back` accepts null.
void *hec_take(size_t bytes);
void hec_give_back(void *block, size_t bytes, bool is_secret);

// The parts are not cleared. All else is zero, but for what the arguments give.
hec_status hec_object_create(hec_kind kind, const char *parameters, size_t label_count,
                             size_t part_count, size_t part_bytes, hec_object **object);

static inline uint64_t *hec_part(const hec_object *object, size_t part) {
  return (uint64_t *)((char *)object + object->offset + part * object->part_bytes);
}

// Sets `hec_error_detail`, and returns `status`.
__attribute__((format(printf, 2, 3))) hec_status hec_refuse(hec_status status, const char *format,
                                                            ...);

// The same with the status's own message, unless it is HEC_OK.
static inline hec_status hec_report(hec_status status) {
  return status == HEC_OK ? status : hec_refuse(status, "%s", hec_status_message(status));
}

#define HEC_TRY(call)                                                                              \
  do {                                                                                             \
    hec_status failure = (call);                                                                   \
    if (failure != HEC_OK) return failure;                                                         \
  } while (0)

#endif
