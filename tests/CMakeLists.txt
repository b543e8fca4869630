find_package(GTest REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(rapidcheck REQUIRED)

file(GLOB harness_sources CONFIGURE_DEPENDS harness/*.cpp)
add_library(harness STATIC ${harness_sources})
target_include_directories(harness PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(harness PUBLIC support GTest::gmock GTest::gtest rapidcheck)
target_compile_definitions(harness PUBLIC BASISFIT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# Tests spend their time in the libraries; optimizing them would only slow the build.
add_compile_options(-O0)

# One test program per folder of src/. A slow one is run in SHARDS parts, side by side.
function(add_layer_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" SHARDS "")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE harness ${arg_UNPARSED_ARGUMENTS})
  if(NOT arg_SHARDS)
    set(arg_SHARDS 1)
  endif()
  foreach(shard RANGE 1 ${arg_SHARDS})
    math(EXPR index "${shard} - 1")
    string(REGEX REPLACE "-1$" "" test ${name}-${shard})
    add_test(NAME ${test} COMMAND ${name}_tests --gtest_brief=1 --gtest_filter=-${too_slow})
    set_tests_properties(${test} PROPERTIES TIMEOUT 900
                         ENVIRONMENT "GTEST_TOTAL_SHARDS=${arg_SHARDS};GTEST_SHARD_INDEX=${index}")
  endforeach()
endfunction()

if(BASISFIT_SANITIZE)
  # These repeat what smaller tests do, on data that take minutes there.
  string(JOIN : too_slow Accuracy.AMillion* Accuracy.OneBadly* Families.TheScoresAreOrthogonal*
         Cli.OutputIsTheSameBytes* Lags.TheAutomaticBasisBeats* Scale.CrossedLevelsConverge*
         Cli.AHolidayAfter* Scale.WindowsThatShare* Scale.HundredsOfTargets* Scale.ALongGrid*
         Cli.TheModelsOfManyGroups*)
endif()

foreach(layer support io table dataset solver report)
  add_layer_tests(${layer} ${layer})
endforeach()
add_layer_tests(formula formula design)
foreach(layer basis summary model fit)
  add_layer_tests(${layer} ${layer} formula)
endforeach()

# These run the program itself.
add_layer_tests(cli io nlohmann_json::nlohmann_json SHARDS 6)
add_dependencies(cli_tests basisfit)
set(BASISFIT_NIST /usr/share/gretl/data/nist CACHE PATH "NIST's linear regression sets")
target_compile_definitions(cli_tests PRIVATE
  BASISFIT_PROGRAM="$<TARGET_FILE:basisfit>" BASISFIT_NIST="${BASISFIT_NIST}"
  BASISFIT_SANITIZED=$<BOOL:${BASISFIT_SANITIZE}>)

# The sanitizers make each case many times slower.
add_test(NAME differential
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/differential/differential.py $<TARGET_FILE:basisfit>
                 $<IF:$<BOOL:${BASISFIT_SANITIZE}>,50,300>)
add_test(NAME combinations
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/combinations/combinations.py $<TARGET_FILE:basisfit>
                 $<IF:$<BOOL:${BASISFIT_SANITIZE}>,12,200>)
if(NOT BASISFIT_SANITIZE)
  add_test(NAME coverage
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/coverage/coverage.py $<TARGET_FILE:basisfit> 300)
endif()
