#include "sites.hpp"

extern "C" void second_file();
void second_file() {
    in_inline_function();
    in_template(-3);
    radio::Receiver::poll();
    [](const char *text) { TKS_LOG("lambda %s", text); }("text");
}

void collected_by_the_linker();
void collected_by_the_linker() {
    TKS_INSTANT("never called");
}
