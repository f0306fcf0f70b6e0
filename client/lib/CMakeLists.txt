add_library(engram_client STATIC client.cc connection.cc outbox.cc writer.cc)
target_link_libraries(engram_client PUBLIC engram_convert PRIVATE engram_rpc)
# Each file would spend most of its time on the same gRPC headers.
set_target_properties(engram_client PROPERTIES UNITY_BUILD ON)
