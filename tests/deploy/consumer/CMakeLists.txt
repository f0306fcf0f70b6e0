# A project outside Engram's build, which finds an installed Engram.
cmake_minimum_required(VERSION 3.25)
project(Consumer LANGUAGES C CXX)

find_package(Engram 0.1 REQUIRED)

add_executable(consumer main.cc)
target_link_libraries(consumer PRIVATE Engram::client)
