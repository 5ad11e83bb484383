find_package(Python 3.10 COMPONENTS Interpreter Development.Module)
if(NOT Python_FOUND)
  message(FATAL_ERROR "Python's headers are missing. On Debian or Ubuntu:\n  sudo apt install python3-dev")
endif()
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core NB_SUPPRESS_WARNINGS ${CMAKE_CURRENT_SOURCE_DIR}/module.cpp
                    ${CMAKE_CURRENT_SOURCE_DIR}/policy.cpp ${CMAKE_CURRENT_SOURCE_DIR}/scenario.cpp)
compile_by_folder(_core)
target_link_libraries(_core PRIVATE roofshare_cli)
target_compile_definitions(_core PRIVATE ROOFSHARE_VERSION="${PROJECT_VERSION}")
set_target_properties(_core PROPERTIES INSTALL_RPATH "$ORIGIN")

# The wheel is this component. It cannot hold links, so the library goes in under the name that the loader asks for.
set(in_wheel DESTINATION roofshare COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS _core roofshare-pagmo roofshare-http LIBRARY ${in_wheel})
install(PROGRAMS $<TARGET_FILE:roofshare> RENAME $<TARGET_SONAME_FILE_NAME:roofshare> ${in_wheel})
if(TARGET roofshare-opencl)
  install(TARGETS roofshare-opencl RUNTIME ${in_wheel})
endif()
install(DIRECTORY ../examples ../studies ${in_wheel} PATTERN __pycache__ EXCLUDE)
