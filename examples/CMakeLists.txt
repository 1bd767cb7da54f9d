tickscope_add_folders()
