#ifndef THREADS_CROWD_H
#define THREADS_CROWD_H

#define CROWD_THREADS 4 /* in each wave */
#define CROWD_SPANS 50  /* of each thread */

#endif
