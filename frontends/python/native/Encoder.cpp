// The runtime's encoder, for `_encoding.py`, which picks the rings and checks the shapes.
#include "frontends/python/native/Encoder.h"

#include "frontends/python/native/Poly.h"

#include "keys/encode.h"

#include <pybind11/complex.h>
#include <pybind11/numpy.h>

namespace hec::python {
namespace {

template <typename Slot> using Slots = py::array_t<Slot, py::array::c_style>;
using Complex = std::complex<double>;

class Encoder {
public:
  explicit Encoder(size_t degree) : degree(degree) {
    hec_encoder *made = nullptr;
    check(hec_encoder_create(degree, &made));
    tables.reset(made);
  }

  Poly encode(const Slots<Complex> &values, RingHandle handle, double scale) const {
    Poly plaintext = Poly::secret({.ring = handle.ring});
    check(hec_encode(tables.get(), reinterpret_cast<const hec_complex *>(values.data()),
                     values.size(), scale, logModulus(*handle.ring), wordsIn(plaintext.words)));
    return plaintext;
  }

  Slots<Complex> decode(py::handle plaintext, double scale) const {
    const Ring *ring = plaintext.cast<const Poly &>().format.ring;
    Region words = onHost(plaintext, {.ring = ring});
    Slots<Complex> values(static_cast<py::ssize_t>(degree / 2));
    check(hec_decode(tables.get(), wordsIn(words), logModulus(*ring), scale,
                     reinterpret_cast<hec_complex *>(values.mutable_data()), values.size()));
    return values;
  }

  Poly encodeIntegers(const Slots<uint64_t> &values, RingHandle handle) const {
    Poly plaintext = Poly::secret(transformed(*handle.ring));
    check(hec_encode_integers(tables.get(), values.data(), values.size(),
                              handle.ring->modulus.get_ui(), wordsIn(plaintext.words)));
    return plaintext;
  }

  Slots<uint64_t> decodeIntegers(py::handle plaintext) const {
    Region words = onHost(plaintext, transformed(*plaintext.cast<const Poly &>().format.ring));
    Slots<uint64_t> values(static_cast<py::ssize_t>(degree));
    check(hec_decode_integers(tables.get(), wordsIn(words), values.mutable_data(), degree));
    return values;
  }

private:
  static void check(hec_status status) {
    if (status == HEC_ERROR_OUT_OF_MEMORY) throw std::bad_alloc();
    if (status != HEC_OK) raiseText(PyExc_ValueError, hec_status_message(status));
  }

  static size_t logModulus(const Ring &ring) { return bitLength(ring.modulus) - 1; }
  static uint64_t *wordsIn(const Region &words) { return reinterpret_cast<uint64_t *>(words.data); }

  static Format transformed(const Ring &ring) {
    if (ring.width != 1 || !ring.type.hasNtt())
      raise(PyExc_ValueError, "integer slots need one prime modulus = 1 mod {0}, not {1}",
            2 * ring.degree, spell(ring));
    return {.ring = &ring, .ntt = true};
  }

  static Region onHost(py::handle plaintext, Format format) {
    return wordsOf(plaintext, format, "the plaintext").at(Place::Host, format.bytes());
  }

  size_t degree;
  std::unique_ptr<hec_encoder, void (*)(hec_encoder *)> tables{nullptr, hec_encoder_destroy};
};

} // namespace

void defineEncoder(py::module_ &module) {
  py::class_<Encoder>(module, "Encoder", "The tables of one degree.")
      .def(py::init<size_t>())
      .def("encode", &Encoder::encode)
      .def("decode", &Encoder::decode)
      .def("encode_integers", &Encoder::encodeIntegers)
      .def("decode_integers", &Encoder::decodeIntegers);
}

} // namespace hec::python
