// Word primitives for AVX-512 F and DQ, without IFMA.
#ifndef HEC_CORE_WORD_AVX512DQ_H
#define HEC_CORE_WORD_AVX512DQ_H

#include "core/word_avx512_common.h"
#include "core/word_floats.h"
#include "core/word_narrow.h"

#endif
