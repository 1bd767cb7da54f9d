#include "sites.hpp"

extern "C" void second_file();
void second_file() {
    in_inline_function();
    in_template(-3);
    radio::Receiver::poll();
    [](const char *text) { TKS_LOG("lambda %s", text); }("text");
    TKS_LOG("%s %p %s", "C++", (char *)0x10, (const uint8_t *)"bytes");
}

void collected_by_the_linker();
void collected_by_the_linker() {
    TKS_INSTANT("never called");
}
