# The probes run on the machine with the GPU, so they link nothing else of Roofshare.
include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
  # 12.5 added the streams of green contexts.
  find_package(CUDAToolkit 12.5 QUIET)
endif()
if(NOT TARGET CUDA::cuda_driver)
  message(STATUS "There is no CUDA toolkit of 12.5 or later, so roofshare-probe is not built")
  return()
endif()

set(CMAKE_CUDA_ARCHITECTURES OFF)
enable_language(CUDA)
find_package(Threads REQUIRED)
add_executable(roofshare-probe plan.cpp cuda/gpu.cpp cuda/main.cpp cuda/kernel.cu)
target_compile_features(roofshare-probe PRIVATE cxx_std_20 cuda_std_17)
target_compile_options(roofshare-probe PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-arch=all-major>)
target_include_directories(roofshare-probe PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(roofshare-probe PRIVATE CUDA::cuda_driver CUDA::cudart_static Threads::Threads)
set_target_properties(roofshare-probe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} CUDA_RUNTIME_LIBRARY None
                                                 SKIP_BUILD_RPATH ON)
install(TARGETS roofshare-probe COMPONENT probes)
