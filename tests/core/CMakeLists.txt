tickscope_test(basics)
tickscope_test(log_text)
tickscope_test(report)
tickscope_test(command_line)
