fabricmap_library(report)
target_link_libraries(report PUBLIC diagnose PRIVATE PNG::PNG)

set(page ${PROJECT_SOURCE_DIR}/share/page)
fabricmap_embed(report page_html ${page}/page.html)
fabricmap_embed(report page_css ${page}/page.css)
fabricmap_embed(report page_js ${page}/page.js)
