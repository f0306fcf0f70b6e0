#include "server/http/json_api.h"

#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/text_format.h>
#include <google/protobuf/util/json_util.h>

#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "core/base/text.h"
#include "proto/convert.h"
#include "server/http/json_printer.h"

namespace engram {
namespace {

namespace pb = google::protobuf;

// `name` is a field's, in either spelling, or "FIELD.KEY" for an entry of a map.
absl::Status SetFromQuery(const std::string& name, const std::string& value, pb::Message* request) {
  if (!IsUtf8(name) || !IsUtf8(value)) return absl::InvalidArgumentError("the query must be UTF-8");
  const size_t dot = name.find('.');
  const pb::Descriptor& type = *request->GetDescriptor();
  const pb::FieldDescriptor* field = type.FindFieldByName(name.substr(0, dot));
  if (field == nullptr) field = type.FindFieldByCamelcaseName(name.substr(0, dot));
  if (field == nullptr || field->is_map() != (dot != std::string::npos)) {
    std::string known;
    for (int i = 0; i < type.field_count(); ++i) {
      absl::StrAppend(&known, i == 0 ? "" : ", ", type.field(i)->json_name(),
                      type.field(i)->is_map() ? ".KEY" : "");
    }
    return absl::InvalidArgumentError(
        absl::StrCat("unknown parameter \"", absl::CHexEscape(name), "\"; use ", known));
  }
  const pb::Reflection& reflection = *request->GetReflection();
  if (field->is_map()) {
    pb::Message* entry = reflection.AddMessage(request, field);
    entry->GetReflection()->SetString(entry, field->message_type()->map_key(),
                                      name.substr(dot + 1));
    entry->GetReflection()->SetString(entry, field->message_type()->map_value(), value);
  } else if (field->type() == pb::FieldDescriptor::TYPE_STRING) {
    reflection.SetString(request, field, value);
  } else {
    struct Quiet : pb::io::ErrorCollector {
      void AddError(int, int, const std::string&) override {}
    } quiet;
    pb::TextFormat::Parser parser;
    parser.RecordErrorsTo(&quiet);
    if (!parser.ParseFieldValueFromString(value, field, request)) {
      return absl::InvalidArgumentError(absl::StrCat(
          name, " must be of the type ",
          field->enum_type() != nullptr ? field->enum_type()->full_name() : field->type_name()));
    }
  }
  return absl::OkStatus();
}

template <class Request, class Response>
HttpHandler ReadHandler(Service& service, void (Service::*call)(Request, Reply<Response>)) {
  return
      [&service, call](const HttpQuery& query, const std::string&) -> absl::StatusOr<std::string> {
        Request request;
        for (const auto& [name, value] : query) {
          if (absl::Status status = SetFromQuery(name, value, &request); !status.ok())
            return status;
        }
        const absl::StatusOr<Response> response = Await(service, call, std::move(request));
        if (!response.ok()) return response.status();
        return ToJson(*response);
      };
}

}  // namespace

std::vector<JsonRead> JsonReads(Service& service) {
  return {{"/api/v1/models", ReadHandler(service, &Service::ListModels)},
          {"/api/v1/model", ReadHandler(service, &Service::GetModel)},
          {"/api/v1/forecast", ReadHandler(service, &Service::Forecast)},
          {"/api/v1/alerts", ReadHandler(service, &Service::ListAlerts)},
          {"/api/v1/history", ReadHandler(service, &Service::GetHistory)}};
}

absl::StatusOr<std::string> ObserveJson(Service& service, const std::string& body) {
  if (!IsUtf8(body)) return absl::InvalidArgumentError("the body must be UTF-8");
  v1::ObserveRequest request;
  if (const auto parsed = pb::util::JsonStringToMessage(body, &request); !parsed.ok()) {
    return absl::InvalidArgumentError(absl::StrCat(
        R"(the body must be like {"batches": [{"model": "taxi", "points": [{"value": 1}]}]}: )",
        std::string(parsed.message())));
  }
  const auto response = Await(service, &Service::Observe, std::move(request));
  if (!response.ok()) return response.status();
  if (response->batches_size() == 1 && response->batches(0).has_error()) {
    return FromProto(response->batches(0).error());
  }
  return ToJson(*response);
}

std::string ErrorJson(const absl::Status& status) {
  v1::Error error;
  ToProto(status, &error);
  // A message that quotes the input may have cut it in the middle of a character.
  if (!IsUtf8(error.message())) error.set_message(absl::CHexEscape(error.message()));
  return ToJson(error);
}

}  // namespace engram
