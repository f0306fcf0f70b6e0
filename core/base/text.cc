#include "core/base/text.h"

#include <utf8.h>

namespace engram {

bool IsUtf8(std::string_view text) { return utf8::is_valid(text.begin(), text.end()); }

}  // namespace engram
