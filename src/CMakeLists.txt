find_package(CLI11 REQUIRED)
find_package(FastFloat REQUIRED)
find_package(fmt REQUIRED)
# Only its headers are used; support/simd.h says why.
find_path(HIGHWAY_HEADERS hwy/highway.h REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(TBB REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)
add_library(utf8proc UNKNOWN IMPORTED)
set_property(TARGET utf8proc PROPERTY IMPORTED_LOCATION ${UTF8PROC_LIBRARY})

# Linked statically, OpenBLAS starts in a fifth of the time, which is most of a small fit.
find_library(OPENBLAS_LIBRARY NAMES libopenblas.a openblas REQUIRED)
# So does its Fortran runtime, which needs libquadmath on the processors that have it.
find_library(GFORTRAN_LIBRARY NAMES libgfortran.a gfortran REQUIRED
             HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES})
find_library(QUADMATH_ARCHIVE libquadmath.a HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES})
add_library(openblas INTERFACE)
target_link_libraries(openblas INTERFACE ${OPENBLAS_LIBRARY} ${GFORTRAN_LIBRARY}
                      $<$<BOOL:${QUADMATH_ARCHIVE}>:${QUADMATH_ARCHIVE}> Threads::Threads)
add_library(armadillo INTERFACE)
target_compile_definitions(armadillo INTERFACE
  ARMA_DONT_USE_WRAPPER ARMA_DONT_USE_OPENMP ARMA_DONT_USE_HDF5 ARMA_DONT_USE_ARPACK
  ARMA_DONT_USE_SUPERLU ARMA_WARN_LEVEL=0
  ARMA_ALIEN_MEM_ALLOC_FUNCTION=basisfit::allocate_matrix ARMA_ALIEN_MEM_FREE_FUNCTION=basisfit::free_matrix)
target_link_libraries(armadillo INTERFACE openblas)

# One library per folder. A folder uses only those listed before it.
function(add_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(${name} STATIC ${sources})
  # Highway compiles such a file once for each instruction set, by including it.
  list(FILTER sources INCLUDE REGEX "_simd\\.cpp$")
  set_source_files_properties(${sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)
  target_include_directories(${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

add_layer(support fmt::fmt TBB::tbb utf8proc openblas)
target_include_directories(support SYSTEM PUBLIC ${HIGHWAY_HEADERS})
add_layer(io support ZLIB::ZLIB)
add_layer(table io FastFloat::fast_float)
add_layer(linalg support armadillo)
add_layer(loss support)
add_layer(dataset table loss)
add_layer(basis dataset linalg nlohmann_json::nlohmann_json)
add_layer(formula basis)
add_layer(design basis)
add_layer(summary design)
add_layer(solver linalg)
add_layer(model design)
add_layer(export model)
add_layer(estimate model solver summary)
add_layer(inference estimate)
add_layer(select inference)
add_layer(fit select formula)
add_layer(report io)
add_layer(cli fit export report CLI11::CLI11)
target_compile_definitions(cli PRIVATE BASISFIT_VERSION="${PROJECT_VERSION}")

# Reading the libraries' headers takes g++ a third of a first build, so it does that once.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND NOT BASISFIT_SANITIZE)
  file(GENERATE OUTPUT headers.cpp CONTENT "")
  add_library(headers OBJECT ${CMAKE_CURRENT_BINARY_DIR}/headers.cpp)
  target_include_directories(headers PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(headers PRIVATE armadillo fmt::fmt TBB::tbb nlohmann_json::nlohmann_json)
  target_precompile_headers(headers PRIVATE linalg/matrix.h
    <fmt/ranges.h> <nlohmann/json.hpp> <tbb/parallel_for.h> <deque> <set> <span>)
  foreach(layer linalg basis formula design summary solver model export estimate inference select fit cli)
    target_precompile_headers(${layer} REUSE_FROM headers)
  endforeach()
endif()

# These run once, and not for each row or term.
foreach(layer formula export cli)
  target_compile_options(${layer} PRIVATE $<$<CONFIG:Release>:-O1>)
endforeach()

# Many small fits run through these, and wait for their code more than for their loops.
foreach(layer model estimate inference select fit)
  target_compile_options(${layer} PRIVATE $<$<CONFIG:Release>:-O2>)
endforeach()

# The tests spend little time in these, and optimizing them under the sanitizers takes minutes.
if(BASISFIT_SANITIZE)
  foreach(layer formula model export inference select fit report cli)
    target_compile_options(${layer} PRIVATE -O0)
  endforeach()
endif()

add_executable(basisfit main.cpp)
target_link_libraries(basisfit PRIVATE cli)
set_target_properties(basisfit PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Little but the link changes, so one build folder serves both the package and the tarball.
if(BASISFIT_STATIC)
  find_library(ZLIB_ARCHIVE libz.a REQUIRED)
  find_library(UTF8PROC_ARCHIVE libutf8proc.a REQUIRED)
  set_property(TARGET ZLIB::ZLIB PROPERTY IMPORTED_LOCATION_RELEASE ${ZLIB_ARCHIVE})
  set_property(TARGET utf8proc PROPERTY IMPORTED_LOCATION_RELEASE ${UTF8PROC_ARCHIVE})
  set_property(TARGET TBB::tbb PROPERTY IMPORTED_LOCATION_RELEASE ${BASISFIT_STATIC}/libtbb.a)
  set_property(TARGET fmt::fmt PROPERTY IMPORTED_LOCATION_RELEASE ${BASISFIT_STATIC}/libfmt.a)
  set_property(TARGET basisfit PROPERTY SKIP_BUILD_RPATH ON)
  target_link_options(basisfit PRIVATE -static)
  target_compile_definitions(io PRIVATE BASISFIT_STATIC)
endif()
