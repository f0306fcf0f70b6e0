// The test that all of a model's text passes, so that it can be sent and shown anywhere.
#pragma once

#include <string_view>

namespace engram {

bool IsUtf8(std::string_view text);

}  // namespace engram
