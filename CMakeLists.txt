cmake_minimum_required(VERSION 3.18...3.31)
project(pystructsvm LANGUAGES CXX)

set(STRUCTSVM_INSTRUCTION_SETS "" CACHE STRING
    "Modules to build, out of baseline, avx2 and avx512. Empty builds all that the target has.")
option(STRUCTSVM_WERROR "Treat warnings as errors" OFF)
option(STRUCTSVM_SANITIZE "Build with AddressSanitizer and UBSan" OFF)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(
  COMMAND "${Python_EXECUTABLE}" -c "import importlib.metadata as m, pybind11
print(m.distribution('cmeel-eigen').locate_file('cmeel.prefix'), pybind11.get_cmake_dir(), sep=';')"
  OUTPUT_VARIABLE package_hints OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(Eigen3 3.4 CONFIG REQUIRED HINTS ${package_hints})
find_package(pybind11 CONFIG REQUIRED HINTS ${package_hints})
find_package(Threads REQUIRED)

if(NOT STRUCTSVM_INSTRUCTION_SETS)
  set(STRUCTSVM_INSTRUCTION_SETS baseline)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    list(APPEND STRUCTSVM_INSTRUCTION_SETS avx2 avx512)
  endif()
endif()
set(flags_avx2 -mavx2 -mfma)
set(flags_avx512 ${flags_avx2} -mavx512f -mavx512dq -mavx512vl -mavx512bw)

function(add_extension name)
  pybind11_add_module(${name} NO_EXTRAS ${ARGN})
  target_compile_options(${name} PRIVATE -Wall -Wextra -Wpedantic -Wshadow
                         $<$<BOOL:${STRUCTSVM_WERROR}>:-Werror>)
  install(TARGETS ${name} DESTINATION pystructsvm)
endfunction()

add_extension(_cpu cpp/bindings/cpu.cpp)

# Eigen fixes its vector instructions at compile time, so each instruction set gets a module.
foreach(set IN LISTS STRUCTSVM_INSTRUCTION_SETS)
  add_extension(_core_${set}
    cpp/bindings/module.cpp
    cpp/bindings/kernels.cpp
    cpp/bindings/paths.cpp
    cpp/bindings/solvers.cpp
    cpp/bindings/structured.cpp
  )
  target_include_directories(_core_${set} PRIVATE cpp)
  target_link_libraries(_core_${set} PRIVATE Eigen3::Eigen Threads::Threads)
  target_compile_definitions(_core_${set} PRIVATE STRUCTSVM_MODULE=_core_${set})
  target_compile_options(_core_${set} PRIVATE ${flags_${set}} -ffp-contract=fast -fno-math-errno
                         -fno-trapping-math -fopenmp-simd)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND (set STREQUAL "avx512" OR STRUCTSVM_SANITIZE))
    # GCC warns of its own AVX-512 headers (bug 105593) and, with sanitizers, of std::vector<bool>.
    target_compile_options(_core_${set} PRIVATE -Wno-maybe-uninitialized -Wno-uninitialized)
  endif()
  if(STRUCTSVM_SANITIZE)
    # UBSan's checks of every pointer are too slow for CI. ASan still catches stray accesses.
    set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all
                   -fno-sanitize=null,alignment,vptr,pointer-overflow,object-size)
    target_compile_options(_core_${set} PRIVATE ${sanitizers} -O1 -UNDEBUG)
    target_link_options(_core_${set} PRIVATE ${sanitizers})
  endif()
endforeach()
