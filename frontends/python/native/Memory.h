// The memory that values live in. Blocks are made and dropped while the GIL is held.
#pragma once

#include "frontends/python/native/Support.h"

namespace hec::python {

enum class Place : uint8_t { Host, Gpu };

using Storage = std::shared_ptr<void>;

/// Keeps a few dropped blocks of one size: fresh pages would add some percent to a call, and a GPU
/// allocation more.
struct Spares {
  static constexpr size_t kMost = 2;

  size_t bytes;
  Place place;
  llvm::SmallVector<Storage, kMost> kept = {};
};

class Block {
public:
  /// On the host, its contents are zero.
  explicit Block(size_t bytes, Place place = Place::Host);
  /// Its contents are arbitrary.
  explicit Block(const std::shared_ptr<Spares> &home);
  /// Memory that `owner` keeps alive.
  Block(char *data, Place place, py::object owner, bool isWritable)
      : data(data), place(place), isWritable(isWritable), owner(std::move(owner)) {}
  Block(const Block &) = delete;
  Block &operator=(const Block &) = delete;
  ~Block();

  bool isForeign() const { return static_cast<bool>(owner); }
  /// For when another library has seen it, whose queued work may still use it.
  void preventReuse() { spares.reset(); }

  char *data;
  Place place;
  bool isWritable = true;
  /// Whether it is wiped when dropped.
  bool isSecret = false;

private:
  Block(Storage memory, size_t bytes, Place place);

  Storage storage;
  size_t bytes = 0;
  std::weak_ptr<Spares> spares;
  py::object owner;
};

/// An address in a block.
struct Region {
  Region() = default;
  Region(std::shared_ptr<Block> owner) : block(std::move(owner)), data(block->data) {}

  Region operator+(int64_t offset) const {
    Region moved = *this;
    moved.data += offset;
    return moved;
  }
  /// Itself, or else a copy at that place.
  Region at(Place place, size_t bytes) const;

  std::shared_ptr<Block> block;
  char *data = nullptr;
};

void copyBytes(const Region &from, const Region &to, size_t bytes);

} // namespace hec::python
