// `hec._native`.
#include "frontends/python/native/Application.h"
#include "frontends/python/native/Encoder.h"
#include "frontends/python/native/Function.h"
#include "frontends/python/native/Poly.h"
#include "frontends/python/native/Program.h"
#include "frontends/python/native/Sampler.h"
#include "frontends/python/native/Session.h"

PYBIND11_MODULE(_native, module) {
  using namespace hec::python;
  module.attr("version") = HEC_VERSION;
  defineLanguage(module);
  definePoly(module);
  defineSampler(module);
  defineEncoder(module);
  defineProgram(module);
  defineFunction(module);
  defineApplication(module);
}
