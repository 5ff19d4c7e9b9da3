add_executable(viewfold_calls calls.cpp)
add_executable(viewfold_limits limits.cpp machine.cpp)
# Only the probe of the machine itself is built for it; the library is built as users get it.
set_source_files_properties(machine.cpp PROPERTIES COMPILE_OPTIONS "-march=native;-ffp-contract=fast")
foreach(program viewfold_calls viewfold_limits)
  viewfold_configure(${program} Eigen_viewfold)
  target_link_libraries(${program} PRIVATE viewfold)
endforeach()
