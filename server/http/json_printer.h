// Prints the API's replies by protobuf's JSON mapping. Protobuf's own printer takes twice as long
// over a result as the model does to compute it, and looks its types up again on every call.
#pragma once

#include <string>

namespace google::protobuf {
class Message;
}

namespace engram {

// Fields that are zero or empty are printed too, as a forecast of zero is still a forecast. Of the
// types that the mapping treats specially, `message` may hold Timestamp, Duration and maps with
// string keys, but not bytes.
std::string ToJson(const google::protobuf::Message& message);

}  // namespace engram
