# Chooses the Python to build for and the folders to install to, so that the Companion and
# `from gnuradio import isac` find the module with no environment variable set.

if(CMAKE_INSTALL_PREFIX_INITIALIZED_TO_DEFAULT AND ISAC_CONDA)
    set_property(CACHE CMAKE_INSTALL_PREFIX PROPERTY VALUE "${ISAC_CONDA}")
endif()

# GNU Radio's configuration names the interpreter that it was built for.
if(NOT Python_EXECUTABLE)
    set(Python_EXECUTABLE "${PYTHON_EXECUTABLE}")
endif()
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)

if(SKBUILD)
    # A wheel keeps the library inside the package.
    set(ISAC_PYTHON_DIR .)
    set(ISAC_LIBRARY_DIR gnuradio/isac)
    set(ISAC_SHARE_DIR ${SKBUILD_DATA_DIR}/share)
else()
    # The interpreter's own package folder if that lies under the prefix, else the usual one there.
    execute_process(
        COMMAND "${Python_EXECUTABLE}" -c [[
import pathlib, sys, sysconfig
prefix, own = pathlib.Path(sys.argv[1]), pathlib.Path(sysconfig.get_path("platlib"))
usual = sysconfig.get_path("platlib", "posix_prefix", {"platbase": prefix})
print((own if own.is_relative_to(prefix) else pathlib.Path(usual)).relative_to(prefix), end="")
]] "${CMAKE_INSTALL_PREFIX}"
        OUTPUT_VARIABLE ISAC_PYTHON_DIR
        COMMAND_ERROR_IS_FATAL ANY)
    set(ISAC_LIBRARY_DIR lib)
    set(ISAC_SHARE_DIR share)
endif()

set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
