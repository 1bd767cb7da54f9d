tickscope_test(docs DEPENDS tickscope-dist)
