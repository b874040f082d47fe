#include "frontends/python/native/Memory.h"

#include "frontends/python/native/Gpu.h"

#include "core/memory.h"

namespace hec::python {

static Storage allocate(size_t bytes, Place place) {
  if (place == Place::Gpu) return gpu::allocate(bytes);
  void *data = hec_allocate(bytes);
  if (!data) throw std::bad_alloc();
  return {data, [bytes](void *used) { hec_free(used, bytes); }};
}

Block::Block(Storage memory, size_t bytes, Place place)
    : data(static_cast<char *>(memory.get())), place(place), storage(std::move(memory)),
      bytes(bytes) {}

Block::Block(size_t bytes, Place place) : Block(allocate(bytes, place), bytes, place) {}

Block::Block(const std::shared_ptr<Spares> &home)
    : Block(home->kept.empty() ? allocate(home->bytes, home->place) : home->kept.pop_back_val(),
            home->bytes, home->place) {
  spares = home;
}

Block::~Block() {
  // Memory on the GPU is wiped as it is freed.
  if (owner || (isSecret && place == Place::Gpu)) return;
  if (isSecret) hec_wipe(data, bytes);
  if (auto home = spares.lock(); home && home->kept.size() < Spares::kMost)
    home->kept.push_back(std::move(storage));
}

Region Region::at(Place place, size_t bytes) const {
  if (block->place == place) return *this;
  Region copy = std::make_shared<Block>(bytes, place);
  copyBytes(*this, copy, bytes);
  return copy;
}

void copyBytes(const Region &from, const Region &to, size_t bytes) {
  to.block->isSecret |= from.block->isSecret;
  if (from.block->place == Place::Gpu || to.block->place == Place::Gpu)
    gpu::transfer(to.data, from.data, bytes);
  else
    std::memmove(to.data, from.data, bytes);
}

} // namespace hec::python
