# What `cmake --install` installs, and how CPack packs it. scripts/package drives CPack.
include(GNUInstallDirs)

# The program prints its own manual page and completion script, so they cannot drift from it.
set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
add_custom_command(
  OUTPUT ${generated}/basisfit.1.gz ${generated}/basisfit.bash
  COMMAND basisfit --manual-page > basisfit.1
  COMMAND gzip --best --no-name --force basisfit.1
  COMMAND basisfit --bash-completion > basisfit.bash
  DEPENDS basisfit
  WORKING_DIRECTORY ${generated}
  COMMENT "Writing the manual page and the completion script")
add_custom_target(manual ALL DEPENDS ${generated}/basisfit.1.gz ${generated}/basisfit.bash)

install(TARGETS basisfit)
install(FILES ${generated}/basisfit.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${generated}/basisfit.bash RENAME basisfit
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
# Laid out as in the repository, so that the pages' links and examples hold.
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs data TYPE DOC)

set(CPACK_PACKAGE_VENDOR "The basisfit project")
set(CPACK_PACKAGE_CONTACT ${CPACK_PACKAGE_VENDOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_SOURCE_GENERATOR "")

if(BASISFIT_STATIC)
  # The program holds copies of its libraries, so their notices go with it.
  install(DIRECTORY ${BASISFIT_STATIC}/notices TYPE DOC)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME basisfit-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
else()
  set(CPACK_GENERATOR DEB)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION math)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gnuplot-nox | gnuplot, fonts-dejavu-core")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, fonts-droid-fallback")
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
"basisfit fits least-squares, ridge, lasso and elastic-net models on polynomial,
spline and other bases, chooses the penalty, and predicts from saved models.
Plots in files need gnuplot.")
endif()
include(CPack)
