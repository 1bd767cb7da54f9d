tickscope_firmware(job-marks SOURCES target/marks.c)
tickscope_bench(jobs LIBRARIES test-support DEPENDS firmware-job-marks)

add_test(NAME job_mark_cost COMMAND bench_jobs)
set_tests_properties(job_mark_cost PROPERTIES SKIP_RETURN_CODE 77)
