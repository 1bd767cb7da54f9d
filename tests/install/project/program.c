#include <tickscope.h>
#include <unistd.h>

int main(void) {
    for (int i = 0; i < 5; i++) {
        TKS_SCOPE("step");
        usleep(100);
    }
    return 0;
}
