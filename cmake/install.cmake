include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/roofshare)

install(TARGETS roofshare EXPORT roofshare-targets)
install(TARGETS roofshare_command)
install(TARGETS roofshare-pagmo roofshare-http LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(DIRECTORY models sim traces experiments DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/roofshare
        FILES_MATCHING PATTERN "*.hpp" REGEX "/experiments/(cli|python|benchmarks|examples|studies|probes|search/pagmo|playground/http|tuning/opencl)$|/(programs|web)$" EXCLUDE)
install(DIRECTORY experiments/examples experiments/studies DESTINATION ${CMAKE_INSTALL_DATADIR}/roofshare
        PATTERN __pycache__ EXCLUDE)
install(DIRECTORY experiments/lessons DESTINATION ${CMAKE_INSTALL_DATADIR}/roofshare PATTERN *.?pp EXCLUDE)
add_custom_command(TARGET roofshare_command POST_BUILD COMMAND roofshare_command schema > scenario.schema.json
                   BYPRODUCTS scenario.schema.json)
install(FILES ${PROJECT_BINARY_DIR}/scenario.schema.json DESTINATION ${CMAKE_INSTALL_DATADIR}/roofshare)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES README.md CHANGELOG.md LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})

install(EXPORT roofshare-targets NAMESPACE roofshare:: DESTINATION ${package_dir})
write_basic_package_version_file(roofshare-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/roofshare-config.cmake ${PROJECT_BINARY_DIR}/roofshare-config-version.cmake DESTINATION ${package_dir})
