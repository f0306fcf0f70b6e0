#include "web/assets.h"

namespace engram::web {
namespace {

struct NamedText {
  std::string_view name;
  std::string_view text;
};

constexpr NamedText kAssets[] = {
#include "web/assets.inc"
};

}  // namespace

std::string_view Asset(std::string_view name) {
  for (const NamedText& asset : kAssets) {
    if (asset.name == name) return asset.text;
  }
  return {};
}

}  // namespace engram::web
