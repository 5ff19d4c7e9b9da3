file(GLOB tests CONFIGURE_DEPENDS test_*.cpp)
add_executable(viewfold_tests main.cpp ${tests})
viewfold_configure(viewfold_tests Eigen_viewfold)
target_compile_options(viewfold_tests PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(viewfold_tests PRIVATE viewfold Threads::Threads)

# A set that the processor lacks falls back to the best one that it has.
foreach(isa IN LISTS instruction_sets)
  add_test(NAME ${isa} COMMAND viewfold_tests)
  set_tests_properties(${isa} PROPERTIES ENVIRONMENT VIEWFOLD_ISA=${isa})
endforeach()
