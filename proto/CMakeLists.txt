find_package(Protobuf REQUIRED)
find_package(gRPC CONFIG REQUIRED)
find_program(GRPC_CPP_PLUGIN grpc_cpp_plugin REQUIRED)

# engram_proto_library(NAME [GRPC] FILE...) makes a library of the messages, or with GRPC the
# stubs, of .proto files named relative to this folder. "a/b.proto" is included as "a/b.pb.h".
function(engram_proto_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg GRPC "" "")
  set(in ${PROJECT_SOURCE_DIR}/proto)
  set(out ${PROJECT_BINARY_DIR}/generated)
  if(arg_GRPC)
    set(suffix grpc.pb)
    set(generator --grpc_out=${out} --plugin=protoc-gen-grpc=${GRPC_CPP_PLUGIN})
  else()
    set(suffix pb)
    set(generator --cpp_out=${out})
  endif()
  foreach(file IN LISTS arg_UNPARSED_ARGUMENTS)
    string(REGEX REPLACE "proto$" ${suffix} stem ${out}/${file})
    list(APPEND inputs ${in}/${file})
    list(APPEND outputs ${stem}.cc ${stem}.h)
  endforeach()
  file(MAKE_DIRECTORY ${out})
  add_custom_command(OUTPUT ${outputs} DEPENDS ${inputs}
                     COMMAND protobuf::protoc -I ${in} ${generator} ${inputs})
  add_library(${name} STATIC ${outputs})
  # Generated files reuse the names of their static tables.
  set_target_properties(${name} PROPERTIES UNITY_BUILD OFF)
  target_include_directories(${name} SYSTEM PUBLIC $<BUILD_INTERFACE:${out}>)
  target_link_libraries(${name} PUBLIC protobuf::libprotobuf)
endfunction()

# The messages are apart from the stubs, so that the runtime links no gRPC.
engram_proto_library(engram_proto
  engram/v1/model.proto engram/v1/point.proto
  engram/v1/model_service.proto engram/v1/prediction_service.proto)

engram_proto_library(engram_proto_grpc GRPC
  engram/v1/model_service.proto engram/v1/prediction_service.proto)
target_link_libraries(engram_proto_grpc PUBLIC engram_proto gRPC::grpc++)

add_library(engram_convert STATIC convert.cc rules.cc transport.cc)
target_link_libraries(engram_convert PUBLIC engram_core engram_proto)

add_library(engram_rpc STATIC rpc.cc)
target_link_libraries(engram_rpc PUBLIC engram_convert engram_proto_grpc)

add_subdirectory(prometheus)

add_subdirectory(engram/storage)

# For the server alone: health checks, and calls between the nodes of a cluster.
engram_proto_library(engram_server_proto engram/cluster/v1/peer.proto grpc/health/v1/health.proto)
target_link_libraries(engram_server_proto PUBLIC engram_proto)
engram_proto_library(engram_peer_grpc GRPC engram/cluster/v1/peer.proto)
target_link_libraries(engram_peer_grpc PUBLIC engram_server_proto engram_rpc)
