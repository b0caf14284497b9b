// Tells what a file is from its first bytes, so that a sound one of the wrong
// kind is not called corrupt.

#pragma once

#include <cstddef>
#include <string_view>

#include "paddle/io/input_file.h"

namespace paddle::io {

// How many of a file's first bytes tell its format.
inline constexpr size_t kSignatureBytes = 512;

// Whether the bytes start a tar, gzip or zip file.
bool IsSupportedArchive(std::string_view start);

// The high bytes of its header's length tell it, and the start of the header.
bool IsSafetensors(std::string_view start);

// Throws ValueError if the bytes start a file of a well-known format that is
// neither a program nor PaddlePaddle's weights.
void RefuseOtherFormats(std::string_view start);

// The same for a file that should be a program, which is left unread.
void RefuseOtherFormats(const InputFile& file);

}  // namespace paddle::io
