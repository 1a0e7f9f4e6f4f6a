# cmake --install and cpack. The tree can be moved: only libraries outside it are found by path.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(internal foreshock/internal)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Foreshock)

set_target_properties(foreshock PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS foreshock)
install(DIRECTORY include/ TYPE INCLUDE)
foreach(name path IN ZIP_LISTS kit_names kit_paths)
  get_filename_component(folder ${name} DIRECTORY)
  if(NOT folder STREQUAL foreshock)
    install(FILES ${path} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/${internal}/${folder})
  endif()
endforeach()
install(DIRECTORY inputs pgens tools/slurm DESTINATION ${CMAKE_INSTALL_DATADIR}/foreshock
  USE_SOURCE_PERMISSIONS)
install(FILES README.md CHANGELOG.md CITATION.cff DESTINATION ${CMAKE_INSTALL_DATADIR}/foreshock)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATADIR}/foreshock)

configure_package_config_file(cmake/ForeshockConfig.cmake.in generated/ForeshockConfig.cmake
  INSTALL_DESTINATION ${package_folder} PATH_VARS CMAKE_INSTALL_INCLUDEDIR
  NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
write_basic_package_version_file(generated/ForeshockConfigVersion.cmake
  COMPATIBILITY SameMinorVersion)
install(FILES cmake/backend.cmake cmake/generators.cmake
  ${PROJECT_BINARY_DIR}/generated/ForeshockConfig.cmake
  ${PROJECT_BINARY_DIR}/generated/ForeshockConfigVersion.cmake DESTINATION ${package_folder})

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME
  foreshock-${PROJECT_VERSION}-${FORESHOCK_BACKEND}-${FORESHOCK_PRECISION}-${CMAKE_SYSTEM_PROCESSOR})
include(CPack)
