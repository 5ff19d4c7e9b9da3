# Installs the library for find_package(viewfold).
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/viewfold)
install(TARGETS viewfold EXPORT viewfoldTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY cpp/include/viewfold TYPE INCLUDE)
install(EXPORT viewfoldTargets NAMESPACE viewfold:: DESTINATION ${package_dir})
write_basic_package_version_file(viewfoldConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/viewfoldConfig.cmake ${PROJECT_BINARY_DIR}/viewfoldConfigVersion.cmake
        DESTINATION ${package_dir})
