/* Records only what needs no site. With MORE_CODE it is another build. */
#include "program.h"

int main(void) {
    start(TKS_RING);
    tks_task_switch(1);
#ifdef MORE_CODE
    tks_task_switch(2);
#endif
    return finish();
}
