/* What the test images and the tests agree on. */
#ifndef LINK_ROUNDS_H
#define LINK_ROUNDS_H

#define ROUNDS 1000

#endif
