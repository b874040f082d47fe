// Keys and ciphertexts, and their files. docs/files.md has the format.
#ifndef HEC_KEYS_FILE_H
#define HEC_KEYS_FILE_H

#include "core/status.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// After a function of this header or of keys/application.h fails: the cause in full, with the names
// and figures that `hec_status_message` lacks. Each thread has its own.
const char *hec_error_detail(void);

// One key, a program's set of evaluation keys, or encrypted rows of numbers. It never changes, so
// threads may share it.
typedef struct hec_object hec_object;

typedef enum hec_kind {
  HEC_SECRET_KEY = 1,
  HEC_PUBLIC_KEY,
  HEC_EVALUATION_KEYS,
  HEC_CIPHERTEXT,
} hec_kind;

hec_kind hec_object_kind(const hec_object *object);
// The scheme, degree and moduli, in words.
const char *hec_object_parameters(const hec_object *object);

// A ciphertext has rows, and each row has the same vectors. Its columns are all their numbers.
size_t hec_object_rows(const hec_object *ciphertext);
size_t hec_object_columns(const hec_object *ciphertext);
size_t hec_object_vectors(const hec_object *ciphertext);
size_t hec_object_vector_size(const hec_object *ciphertext, size_t vector);

// Accepts null. Wipes a secret key.
void hec_object_destroy(hec_object *object);

// The file appears whole or not at all. That of a secret key is private and must be new, and no
// file replaces a secret key.
hec_status hec_object_save(const hec_object *object, const char *path);
// Refuses a file that is truncated, altered, or of a later version. On failure `*object` is null.
hec_status hec_object_load(const char *path, hec_object **object);

// The same through memory: `bytes` holds `hec_object_size` of them.
size_t hec_object_size(const hec_object *object);
void hec_object_write(const hec_object *object, void *bytes);
hec_status hec_object_read(const void *bytes, size_t size, hec_object **object);

// Writes decrypted data as `hec_object_save` would, for its owner's eyes only.
hec_status hec_save_private(const void *bytes, size_t size, const char *path);

#ifdef __cplusplus
}
#endif

#endif
