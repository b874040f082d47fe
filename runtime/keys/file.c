#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include "core/memory.h"
#include "keys/object.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <sodium.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "files hold words as memory does");

enum { VERSION = 1, CHECKSUM_BYTES = 32, LARGEST_HEAP_BLOCK = 16 << 20 };
static const uint8_t MAGIC[8] = {0x89, 'H', 'E', 'C', '\r', '\n', 0x1a, '\n'};

static _Thread_local char detail[2 * PATH_MAX];

const char *hec_error_detail(void) { return detail; }

hec_status hec_refuse(hec_status status, const char *format, ...) {
  va_list values;
  va_start(values, format);
  (void)vsnprintf(detail, sizeof detail, format, values);
  va_end(values);
  return status;
}

hec_kind hec_object_kind(const hec_object *object) { return (hec_kind)object->kind; }
size_t hec_object_size(const hec_object *object) { return object->bytes; }
size_t hec_object_rows(const hec_object *ciphertext) { return ciphertext->rows; }
size_t hec_object_vectors(const hec_object *ciphertext) { return ciphertext->label_count; }

size_t hec_object_vector_size(const hec_object *ciphertext, size_t vector) {
  return ciphertext->labels[vector];
}

size_t hec_object_columns(const hec_object *ciphertext) {
  size_t columns = 0;
  for (size_t i = 0; i < ciphertext->label_count; ++i) columns += ciphertext->labels[i];
  return columns;
}

const char *hec_object_parameters(const hec_object *object) {
  return (const char *)(object->labels + object->label_count);
}

void *hec_take(size_t bytes) {
  if (bytes > LARGEST_HEAP_BLOCK) return hec_allocate(bytes);
  void *block = NULL;
  return posix_memalign(&block, HEC_ALIGNMENT, bytes) == 0 ? block : NULL;
}

void hec_give_back(void *block, size_t bytes, bool is_secret) {
  if (block && is_secret) hec_wipe(block, bytes);
  if (bytes > LARGEST_HEAP_BLOCK)
    hec_free(block, bytes);
  else
    free(block);
}

hec_status hec_object_create(hec_kind kind, const char *parameters, size_t label_count,
                             size_t part_count, size_t part_bytes, hec_object **object) {
  size_t text = strlen(parameters) + 1, bytes = 0;
  size_t offset =
      hec_round_up(sizeof(hec_object) + label_count * sizeof(uint64_t) + text, HEC_ALIGNMENT);
  bool fits = !__builtin_mul_overflow(part_count, part_bytes, &bytes) &&
              !__builtin_add_overflow(bytes, offset + CHECKSUM_BYTES, &bytes);
  hec_object *made = *object = fits ? hec_take(bytes) : NULL;
  if (!made) return hec_report(HEC_ERROR_OUT_OF_MEMORY);
  memset(made, 0, offset);
  *made = (hec_object){.version = VERSION,
                       .bytes = bytes,
                       .kind = kind,
                       .offset = offset,
                       .part_bytes = part_bytes,
                       .part_count = part_count,
                       .label_count = label_count};
  memcpy(made->magic, MAGIC, sizeof MAGIC);
  memcpy(made->labels + label_count, parameters, text);
  return HEC_OK;
}

void hec_object_destroy(hec_object *object) {
  if (object) hec_give_back(object, object->bytes, object->kind == HEC_SECRET_KEY);
}

static size_t body_bytes(const hec_object *object) { return object->bytes - CHECKSUM_BYTES; }

static void sum_up(const hec_object *object, uint8_t *checksum) {
  // It only picks the hash's fastest code, so a failure does no harm.
  (void)!sodium_init();
  crypto_generichash(checksum, CHECKSUM_BYTES, (const uint8_t *)object, body_bytes(object), NULL,
                     0);
}

void hec_object_write(const hec_object *object, void *bytes) {
  memcpy(bytes, object, body_bytes(object));
  sum_up(object, (uint8_t *)bytes + body_bytes(object));
}

static hec_status refuse_file(const char *verb, const char *path) {
  return hec_refuse(HEC_ERROR_FILE, "cannot %s '%s': %s", verb, path, strerror(errno));
}

// Whatever the checksum says, no offset may lead outside the object.
static bool is_well_formed(const hec_object *object) {
  uint64_t parts = 0, body = body_bytes(object);
  if (object->kind < HEC_SECRET_KEY || object->kind > HEC_CIPHERTEXT ||
      object->offset % HEC_ALIGNMENT || object->offset > body ||
      object->offset <= sizeof(hec_object) ||
      object->label_count >= (object->offset - sizeof(hec_object)) / sizeof(uint64_t) ||
      __builtin_mul_overflow(object->part_count, object->part_bytes, &parts))
    return false;
  return parts == body - object->offset && ((const char *)object)[object->offset - 1] == 0;
}

static hec_status check_read(FILE *file, const char *name, const hec_object *object, size_t bytes) {
  if (ferror(file)) return refuse_file("read", name);
  if (bytes < object->bytes)
    return hec_refuse(HEC_ERROR_DAMAGED_FILE, "'%s' is truncated: it has %zu of %" PRIu64 " bytes",
                      name, bytes, object->bytes);
  uint8_t checksum[CHECKSUM_BYTES];
  sum_up(object, checksum);
  if (memcmp(checksum, (char *)object + body_bytes(object), CHECKSUM_BYTES) != 0)
    return hec_refuse(HEC_ERROR_DAMAGED_FILE, "'%s' was altered: its checksum is wrong", name);
  if (fgetc(file) != EOF)
    return hec_refuse(HEC_ERROR_DAMAGED_FILE, "'%s' was altered: bytes follow its end", name);
  if (!is_well_formed(object))
    return hec_refuse(HEC_ERROR_DAMAGED_FILE, "'%s' was altered: its sizes disagree", name);
  return HEC_OK;
}

static hec_status read_object(FILE *file, const char *name, hec_object **object) {
  // A buffer would keep a copy of a secret key.
  if (setvbuf(file, NULL, _IONBF, 0) != 0) return refuse_file("read", name);
  hec_object header;
  size_t bytes = fread(&header, 1, sizeof header, file);
  if (ferror(file)) return refuse_file("read", name);
  if (memcmp(header.magic, MAGIC, bytes < sizeof MAGIC ? bytes : sizeof MAGIC) != 0)
    return hec_refuse(HEC_ERROR_DAMAGED_FILE, "'%s' is no key or ciphertext of hec", name);
  if (bytes < sizeof header)
    return hec_refuse(HEC_ERROR_DAMAGED_FILE, "'%s' is truncated: it has %zu bytes", name, bytes);
  if (header.version != VERSION)
    return hec_refuse(HEC_ERROR_DAMAGED_FILE,
                      "'%s' has version %" PRIu64 " of the format, and this hec reads version %d: "
                      "it is from a later hec, or was altered",
                      name, header.version, VERSION);
  hec_object *made = header.bytes < sizeof header + CHECKSUM_BYTES ? NULL : hec_take(header.bytes);
  if (!made)
    return hec_refuse(HEC_ERROR_DAMAGED_FILE,
                      "'%s' was altered, or is too large for memory: it claims %" PRIu64 " bytes",
                      name, header.bytes);
  *made = header;
  bytes += fread(made->labels, 1, header.bytes - sizeof header, file);
  hec_status status = check_read(file, name, made, bytes);
  if (status == HEC_OK) {
    *object = made;
    return HEC_OK;
  }
  // Its kind cannot be trusted, and its claimed size may be far more than was read.
  hec_wipe(made, bytes);
  hec_give_back(made, header.bytes, false);
  return status;
}

static hec_status read_and_close(FILE *file, const char *name, hec_object **object) {
  hec_status status = file ? read_object(file, name, object) : refuse_file("read", name);
  if (file) (void)fclose(file);
  return status;
}

hec_status hec_object_load(const char *path, hec_object **object) {
  if (object) *object = NULL;
  if (!path || !object) return hec_report(HEC_ERROR_NULL_POINTER);
  return read_and_close(fopen(path, "rbe"), path, object);
}

hec_status hec_object_read(const void *bytes, size_t size, hec_object **object) {
  if (object) *object = NULL;
  if (!bytes || !object) return hec_report(HEC_ERROR_NULL_POINTER);
  return read_and_close(fmemopen((void *)bytes, size, "rb"), "<bytes>", object);
}

static hec_status check_replaceable(const char *path) {
  struct stat about;
  if (stat(path, &about) != 0) return errno == ENOENT ? HEC_OK : refuse_file("write", path);
  if (!S_ISREG(about.st_mode))
    return hec_refuse(HEC_ERROR_FILE, "cannot write '%s': it is no regular file", path);
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return refuse_file("replace", path);
  hec_object header = {0};
  bool is_secret = read(file, &header, sizeof header) > 0 &&
                   memcmp(header.magic, MAGIC, sizeof MAGIC) == 0 && header.kind == HEC_SECRET_KEY;
  close(file);
  if (!is_secret) return HEC_OK;
  return hec_refuse(HEC_ERROR_SECRET_KEY_EXISTS, "'%s' is a secret key, which is never overwritten",
                    path);
}

static bool write_all(int file, const char *bytes, size_t size) {
  while (size > 0) {
    ssize_t written = write(file, bytes, size);
    if (written < 0 && errno == EINTR) continue;
    if (written <= 0) return false;
    bytes += written;
    size -= (size_t)written;
  }
  return true;
}

// Writes beside `path`, and then gives the file that name. A link fails where the name is taken.
static hec_status save(const char *path, const void *body, size_t size, const uint8_t *checksum,
                       mode_t mode, bool must_be_new) {
  HEC_TRY(check_replaceable(path));
  if (sodium_init() < 0) return hec_report(HEC_ERROR_NO_RANDOMNESS);
  char partial[PATH_MAX + 32];
  (void)snprintf(partial, sizeof partial, "%s.%08" PRIx32 ".part", path, randombytes_random());
  int file = open(partial, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (file < 0) return refuse_file("write", path);
  bool saved = write_all(file, body, size) &&
               write_all(file, (const char *)checksum, checksum ? CHECKSUM_BYTES : 0) &&
               fsync(file) == 0 && (must_be_new ? link : rename)(partial, path) == 0;
  hec_status status = saved ? HEC_OK : refuse_file("write", path);
  close(file);
  unlink(partial);
  return status;
}

hec_status hec_object_save(const hec_object *object, const char *path) {
  if (!object || !path) return hec_report(HEC_ERROR_NULL_POINTER);
  uint8_t checksum[CHECKSUM_BYTES];
  sum_up(object, checksum);
  bool is_secret = object->kind == HEC_SECRET_KEY;
  return save(path, object, body_bytes(object), checksum, is_secret ? 0600 : 0666, is_secret);
}

hec_status hec_save_private(const void *bytes, size_t size, const char *path) {
  if (!bytes || !path) return hec_report(HEC_ERROR_NULL_POINTER);
  return save(path, bytes, size, NULL, 0600, false);
}
