pkg_check_modules(EXEC_LIBS REQUIRED IMPORTED_TARGET gmp jansson libisal libpcre2-8 libutf8proc libzstd)
find_package(BZip2 REQUIRED)
# Snappy is C++. Linked statically, it spares every run the loading of the C++ library.
find_library(SNAPPY libsnappy.a REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(trotter_exec STATIC ${sources})
target_link_libraries(trotter_exec PUBLIC PkgConfig::EXEC_LIBS BZip2::BZip2 Threads::Threads m)
target_link_libraries(trotter_exec PUBLIC ${SNAPPY} -l:libstdc++.a -static-libgcc)

# Only their headers: these are loaded when a script first needs them.
pkg_check_modules(LAZY_LIBS REQUIRED libcrypto libcurl libxml-2.0)
target_include_directories(trotter_exec SYSTEM PRIVATE ${LAZY_LIBS_INCLUDE_DIRS})

# CMake runs again when one of these changes, as they are named to trotter_embeds.
file(GLOB worker_modules programs/python/*.py)
list(FILTER worker_modules EXCLUDE REGEX trotter_boot)
set(bundle ${CMAKE_CURRENT_BINARY_DIR}/python_modules.pickle)
execute_process(COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/programs/bundle_python.py ${bundle} ${worker_modules}
                COMMAND_ERROR_IS_FATAL ANY)
trotter_embeds(programs/python_workers.c programs/python/*.py programs/bundle_python.py ${bundle})
set_property(SOURCE programs/python_workers.c PROPERTY COMPILE_OPTIONS --embed-dir=${CMAKE_CURRENT_BINARY_DIR})
