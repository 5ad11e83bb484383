# Most of a file's compile time goes on templates that its neighbours use too, so the files of a folder are compiled as
# one, which takes less than half as long. Names in their anonymous namespaces must therefore differ. Policies and
# importers are exempt, so that a new one need not know of the others; so is the one file that sees inside SimGrid.
option(ROOFSHARE_UNITY "Compile each folder as one file; turn it off to rebuild single files" ON)

function(compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${ROOFSHARE_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "^${PROJECT_SOURCE_DIR}/(models|sim|traces|experiments|tests)/")
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${folder})
    string(MAKE_C_IDENTIFIER ${folder} group)
    if(NOT group MATCHES "_(policies|importers)$" AND NOT source MATCHES "event_loop.cpp$")
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()
