# Bundles the viewer into one page, which the program embeds.

set(PACKAGES ${CMAKE_CURRENT_SOURCE_DIR}/node_modules/.package-lock.json)
add_custom_command(
  OUTPUT ${PACKAGES}
  COMMAND ${NPM} ci --ignore-scripts --no-audit --no-fund --loglevel=error
  DEPENDS package-lock.json
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMENT "Installing the viewer's npm packages")
add_custom_target(viewer-packages DEPENDS ${PACKAGES})

file(GLOB_RECURSE VIEWER_SOURCES CONFIGURE_DEPENDS src/*)
add_custom_command(
  OUTPUT ${VIEWER_PAGE} ${VIEWER_NOTICES}
  COMMAND ${NODE} bundle.mjs ${VIEWER_PAGE} ${VIEWER_NOTICES}
  DEPENDS bundle.mjs ../LICENSE tsconfig.json ${VIEWER_SOURCES} viewer-packages package-lock.json
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMENT "Bundling the viewer")
add_custom_target(viewer DEPENDS ${VIEWER_PAGE})
