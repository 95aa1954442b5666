# GNU Radio's own CMake files still use retired find modules. The policies end with this file.
foreach(policy IN ITEMS CMP0148 CMP0167)
    if(POLICY ${policy})
        cmake_policy(SET ${policy} OLD)
    endif()
endforeach()

include(CMakeFindDependencyMacro)
find_dependency(Gnuradio 3.10 COMPONENTS blocks fec)
include("${CMAKE_CURRENT_LIST_DIR}/gnuradio-isacTargets.cmake")
