#include "sites.hpp"

extern "C" void first_file();
void first_file() {
    TKS_SCOPE("first");
    in_inline_function();
    in_template(1);
    in_template(2.5F);
    radio::Receiver::poll();
}
