cmake_minimum_required(VERSION 3.22)
project(basisfit VERSION 2.0.0 LANGUAGES CXX
        DESCRIPTION "Fit linear basis-function models to CSV files")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(BASISFIT_TESTS "Build the tests" OFF)
option(BASISFIT_WERROR "Treat compiler warnings as errors" OFF)
option(BASISFIT_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)
option(BASISFIT_FUZZ "Build the libFuzzer targets (needs clang++)" OFF)
set(BASISFIT_STATIC "" CACHE PATH "Link statically, with the libtbb.a and libfmt.a of this folder")
# One translation unit per folder reads Armadillo once, which makes a first build several times
# faster. Turn it off for quick rebuilds while editing.
option(CMAKE_UNITY_BUILD "Compile each folder as one unit" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Fused multiply-adds would break double-double arithmetic, and make results depend on the target.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -ffp-contract=off -fno-math-errno -fno-plt)
# g++ 12 gives these warnings for sound std::string code: GCC bug 105329.
add_compile_options("$<$<CXX_COMPILER_ID:GNU>:-Wno-restrict;-Wno-stringop-overflow>")
if(BASISFIT_WERROR)
  add_compile_options(-Werror)
endif()
if(BASISFIT_SANITIZE)
  # Armadillo takes &data[0] of empty matrices. The address sanitizer still stops any use of null.
  add_compile_options(-fsanitize=address,undefined -fno-sanitize=null -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
  add_compile_definitions(BASISFIT_SANITIZE)
endif()
if(BASISFIT_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

add_subdirectory(src)
include(src/packaging.cmake)
if(BASISFIT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(BASISFIT_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
