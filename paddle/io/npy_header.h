// What precedes the elements of a .npy file: a magic string, a version, a
// length, and a Python dict such as
//
//   {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }

#pragma once

#include <string>

#include "framework/tensor/tensor.h"
#include "paddle/io/input_file.h"

namespace paddle::io {

struct NpyHeader {
  framework::TensorMeta meta;
  bool big_endian = false;
  bool fortran_order = false;
};

// Leaves `file` at the first element.
NpyHeader ReadNpyHeader(InputFile& file);

// The bytes that NumPy writes for a little-endian, row-major array.
std::string FormatNpyHeader(const framework::TensorMeta& meta);

}  // namespace paddle::io
