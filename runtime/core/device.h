// What contexts, keys and calls need from a device that has memory of its own. Not for callers.
#ifndef HEC_CORE_DEVICE_H
#define HEC_CORE_DEVICE_H

#include "core/program.h"

// The operations that return nothing report failure through `hec_fail`.
typedef struct hec_device {
  // A batch runs in chunks. One that needs scratch has up to `most_slots` items, whose scratch
  // takes about `slot_budget` bytes in all. One that needs none has up to `most_items`.
  size_t slot_budget, most_slots, most_items;

  // Make and release `context->device_state`. `source` is the context being cloned, or null.
  hec_status (*open)(hec_context *context, const hec_context *source);
  void (*close)(hec_context *context);

  hec_status (*allocate)(size_t bytes, void **block);
  // Waits for the work that may use the block. Accepts null.
  void (*free)(void *block, size_t bytes, bool secret);
  // Whether the context's kernels can use this memory now.
  hec_status (*check)(const hec_context *context, const void *buffer);

  // These two are queued behind the context's earlier work. `from` may be the host's memory.
  void (*copy)(hec_context *context, void *to, const void *from, size_t bytes);
  void (*wipe)(hec_context *context, void *block, size_t bytes);
  // Waits for the context's work.
  void (*finish)(hec_context *context);
  // Waits for the timed launches, and adds them to the context's profile.
  void (*collect_times)(hec_context *context);
} hec_device;

// `hec_context_create` for a variant whose kernels run on `device`.
hec_status hec_context_create_on(const hec_device *device, const hec_variant *variant,
                                 hec_context **context);

// Memory that kernels use: the device's, or the host's where `device` is null.
hec_status hec_reserve(const hec_device *device, size_t bytes, void **block);
void hec_return(const hec_device *device, void *block, size_t bytes, bool secret);

#endif
