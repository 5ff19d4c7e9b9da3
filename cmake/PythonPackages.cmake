# Finds pybind11 and Eigen among the packages of the Python that is building us.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)

function(viewfold_search_in distribution folder)
  execute_process(
    COMMAND ${Python_EXECUTABLE} -c
            "import importlib.metadata as m; print(m.distribution('${distribution}').locate_file('${folder}'))"
    OUTPUT_VARIABLE prefix OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  set(CMAKE_PREFIX_PATH ${prefix} ${CMAKE_PREFIX_PATH} PARENT_SCOPE)
endfunction()

viewfold_search_in(cmeel-eigen cmeel.prefix)
viewfold_search_in(pybind11 pybind11)
find_package(pybind11 CONFIG REQUIRED)
