#include "server/http/json_printer.h"

#include <google/protobuf/message.h>
#include <google/protobuf/util/time_util.h>

#include <charconv>
#include <cmath>

#include "absl/strings/str_cat.h"

namespace engram {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

constexpr int kSingular = -1;  // In place of an index into a repeated field.

void AppendJsonString(const std::string& text, std::string* out) {
  *out += '"';
  for (const char c : text) {
    if (static_cast<unsigned char>(c) < ' ') {
      absl::StrAppend(out, "\\u", absl::Hex(c, absl::kZeroPad4));
      continue;
    }
    if (c == '"' || c == '\\') *out += '\\';
    *out += c;
  }
  *out += '"';
}

void AppendJsonNumber(double number, std::string* out) {
  if (std::isnan(number)) return AppendJsonString("NaN", out);
  if (std::isinf(number)) return AppendJsonString(number > 0 ? "Infinity" : "-Infinity", out);
  char digits[32];
  out->append(digits, std::to_chars(digits, std::end(digits), number).ptr);
}

void AppendJsonMessage(const Message& message, std::string* out);

void AppendJsonValue(const Message& message, const FieldDescriptor* field, int index,
                     std::string* out) {
  using Reflection = google::protobuf::Reflection;
  const Reflection& reflection = *message.GetReflection();
  const auto get = [&](auto singular, auto repeated) {
    return index == kSingular ? (reflection.*singular)(message, field)
                              : (reflection.*repeated)(message, field, index);
  };
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return AppendJsonNumber(get(&Reflection::GetDouble, &Reflection::GetRepeatedDouble), out);
    case FieldDescriptor::CPPTYPE_FLOAT:
      return AppendJsonNumber(get(&Reflection::GetFloat, &Reflection::GetRepeatedFloat), out);
    case FieldDescriptor::CPPTYPE_INT32:
      return absl::StrAppend(out, get(&Reflection::GetInt32, &Reflection::GetRepeatedInt32));
    case FieldDescriptor::CPPTYPE_UINT32:
      return absl::StrAppend(out, get(&Reflection::GetUInt32, &Reflection::GetRepeatedUInt32));
    case FieldDescriptor::CPPTYPE_INT64:
      return absl::StrAppend(out, "\"", get(&Reflection::GetInt64, &Reflection::GetRepeatedInt64),
                             "\"");
    case FieldDescriptor::CPPTYPE_UINT64:
      return absl::StrAppend(out, "\"", get(&Reflection::GetUInt64, &Reflection::GetRepeatedUInt64),
                             "\"");
    case FieldDescriptor::CPPTYPE_BOOL:
      *out += get(&Reflection::GetBool, &Reflection::GetRepeatedBool) ? "true" : "false";
      return;
    case FieldDescriptor::CPPTYPE_ENUM: {
      const int number = get(&Reflection::GetEnumValue, &Reflection::GetRepeatedEnumValue);
      const auto* known = field->enum_type()->FindValueByNumber(number);
      return known ? AppendJsonString(known->name(), out) : absl::StrAppend(out, number);
    }
    case FieldDescriptor::CPPTYPE_STRING:
      return AppendJsonString(get(&Reflection::GetString, &Reflection::GetRepeatedString), out);
    case FieldDescriptor::CPPTYPE_MESSAGE:
      return AppendJsonMessage(index == kSingular
                                   ? reflection.GetMessage(message, field)
                                   : reflection.GetRepeatedMessage(message, field, index),
                               out);
  }
}

void AppendJsonField(const Message& message, const FieldDescriptor* field, std::string* out) {
  if (!field->is_repeated()) return AppendJsonValue(message, field, kSingular, out);
  *out += field->is_map() ? '{' : '[';
  for (int i = 0, size = message.GetReflection()->FieldSize(message, field); i < size; ++i) {
    if (i > 0) *out += ',';
    AppendJsonValue(message, field, i, out);
  }
  *out += field->is_map() ? '}' : ']';
}

void AppendJsonMessage(const Message& message, std::string* out) {
  using google::protobuf::Descriptor;
  using google::protobuf::util::TimeUtil;
  const Descriptor& type = *message.GetDescriptor();
  if (type.well_known_type() == Descriptor::WELLKNOWNTYPE_TIMESTAMP) {
    return AppendJsonString(
        TimeUtil::ToString(static_cast<const google::protobuf::Timestamp&>(message)), out);
  }
  if (type.well_known_type() == Descriptor::WELLKNOWNTYPE_DURATION) {
    return AppendJsonString(
        TimeUtil::ToString(static_cast<const google::protobuf::Duration&>(message)), out);
  }
  if (type.map_key() != nullptr) {
    AppendJsonField(message, type.map_key(), out);
    *out += ':';
    return AppendJsonField(message, type.map_value(), out);
  }
  *out += '{';
  for (int i = 0; i < type.field_count(); ++i) {
    const FieldDescriptor* field = type.field(i);
    if (field->has_presence() && !message.GetReflection()->HasField(message, field)) continue;
    out->append(out->back() == '{' ? "\"" : ",\"").append(field->json_name()).append("\":");
    AppendJsonField(message, field, out);
  }
  *out += '}';
}

}  // namespace

std::string ToJson(const Message& message) {
  std::string json;
  AppendJsonMessage(message, &json);
  json += '\n';
  return json;
}

}  // namespace engram
