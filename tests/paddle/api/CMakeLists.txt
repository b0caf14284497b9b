paddlet_test(api_test ops_test.cc program_test.cc)
