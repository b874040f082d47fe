cmake_minimum_required(VERSION 3.25)
project(peer LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
find_package(CpuFeatures REQUIRED)
find_package(HEXL REQUIRED)
find_package(SEAL REQUIRED)

add_executable(peer main.cpp)
target_link_libraries(peer PRIVATE SEAL::seal HEXL::hexl)
