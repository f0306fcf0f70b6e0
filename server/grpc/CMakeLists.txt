find_package(gRPC CONFIG REQUIRED)

add_library(engram_grpc STATIC door.cc grpc_server.cc health_check.cc observe.cc transfer.cc)
target_link_libraries(engram_grpc
  PUBLIC engram_metrics engram_runtime engram_security
  PRIVATE engram_rpc engram_server_proto gRPC::grpc++_reflection)
set_target_properties(engram_grpc PROPERTIES UNITY_BUILD ON)
