cmake_minimum_required(VERSION 3.21)
project(viewfold_example LANGUAGES CXX)

set(VIEWFOLD_SOURCE "" CACHE PATH "A viewfold checkout to build, in place of an installed library")
if(VIEWFOLD_SOURCE)
  add_subdirectory(${VIEWFOLD_SOURCE} viewfold)
else()
  find_package(viewfold 0.1 REQUIRED)
endif()

add_executable(example main.cpp)
target_link_libraries(example PRIVATE viewfold::viewfold)
