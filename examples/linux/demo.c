/* What `tickscope demo` records: a 1 kHz control loop, a thread that stores its samples in SQLite,
 * and one that compresses pages of them with zstd.
 *
 * The fault is in the gains, which the loop reads under a mutex. Once in the run the SQLite thread
 * tunes them, and holds the mutex through the whole query. */
#include <math.h>
#include <pthread.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <tickscope.h>
#include <time.h>
#include <zstd.h>

enum {
    PERIOD_NS = 1000000,
    CYCLES = 2000,
    TAPS = 4096,
    SAMPLES_PER_PAGE = 50,
    PAGES = CYCLES / SAMPLES_PER_PAGE,
    TUNING_PAGE = 30,
    LINE_SIZE = 64
};

TKS_JOB(control, .period = PERIOD_NS, .deadline = TKS_US(800));

typedef struct {
    double position, drive;
} Sample;

/* A count that one thread raises and another waits for. */
typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t raised;
    int count;
} Progress;

static pthread_mutex_t gains = PTHREAD_MUTEX_INITIALIZER;
static double stiffness = 400, damping = 30000;
static Sample samples[CYCLES];
static char csv[CYCLES * LINE_SIZE];
static size_t csv_ends[PAGES];
static Progress sampled = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, 0};
static Progress stored = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, 0};

static void require(bool holds, const char *what) {
    if (holds)
        return;
    fprintf(stderr, "demo: cannot %s\n", what);
    exit(1);
}

static void raise_to(Progress *progress, int count) {
    pthread_mutex_lock(&progress->lock);
    progress->count = count;
    pthread_cond_signal(&progress->raised);
    pthread_mutex_unlock(&progress->lock);
}

static void wait_for(Progress *progress, int count) {
    pthread_mutex_lock(&progress->lock);
    while (progress->count < count)
        pthread_cond_wait(&progress->raised, &progress->lock);
    pthread_mutex_unlock(&progress->lock);
}

static double filter(double position, int cycle) {
    TKS_SCOPE("filter");
    double sum = 0;
    for (int tap = 0; tap < TAPS; tap++)
        sum += position + 0.05 * sin(cycle * 7.0 + tap);
    return sum / TAPS;
}

static void control_step(int cycle) {
    static double position, speed, last_error;
    double error = (cycle / 500 % 2 ? -1 : 1) - filter(position, cycle);
    pthread_mutex_lock(&gains);
    double drive = stiffness * error + damping * (error - last_error);
    pthread_mutex_unlock(&gains);
    last_error = error;
    speed += drive * PERIOD_NS / 1e9;
    position += speed * PERIOD_NS / 1e9;
    samples[cycle] = (Sample){position, drive};
    TKS_COUNTER("position", position);
    if ((cycle + 1) % SAMPLES_PER_PAGE == 0) {
        TKS_FLOW_BEGIN("page", cycle / SAMPLES_PER_PAGE);
        raise_to(&sampled, cycle / SAMPLES_PER_PAGE + 1);
    }
}

static void *control(void *unused) {
    pthread_setname_np(pthread_self(), "control");
    struct timespec release;
    clock_gettime(CLOCK_MONOTONIC, &release);
    for (int cycle = 0; cycle < CYCLES; cycle++) {
        release.tv_sec += (release.tv_nsec + PERIOD_NS) / 1000000000;
        release.tv_nsec = (release.tv_nsec + PERIOD_NS) % 1000000000;
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &release, NULL);
        TKS_JOB_BEGIN(control);
        control_step(cycle);
        TKS_JOB_END(control);
    }
    TKS_JOB_PAUSE(control);
    return unused;
}

static sqlite3_stmt *prepare(sqlite3 *database, const char *sql) {
    sqlite3_stmt *statement = NULL;
    require(sqlite3_prepare_v2(database, sql, -1, &statement, NULL) == SQLITE_OK, sql);
    return statement;
}

static void insert_page(sqlite3_stmt *insert, int page) {
    TKS_SCOPE("insert page");
    for (int cycle = page * SAMPLES_PER_PAGE; cycle < (page + 1) * SAMPLES_PER_PAGE; cycle++) {
        TKS_SCOPE("insert row");
        sqlite3_bind_int(insert, 1, cycle);
        sqlite3_bind_double(insert, 2, samples[cycle].position);
        sqlite3_bind_double(insert, 3, samples[cycle].drive);
        require(sqlite3_step(insert) == SQLITE_DONE, "insert a row");
        sqlite3_reset(insert);
    }
}

static void export_page(sqlite3_stmt *query, int page) {
    TKS_SCOPE("moving average query");
    size_t end = page ? csv_ends[page - 1] : 0;
    sqlite3_bind_int(query, 1, page * SAMPLES_PER_PAGE);
    while (sqlite3_step(query) == SQLITE_ROW)
        end += snprintf(csv + end, LINE_SIZE, "%d,%.6f,%.3f\n", sqlite3_column_int(query, 0),
                        sqlite3_column_double(query, 1), sqlite3_column_double(query, 2));
    sqlite3_reset(query);
    csv_ends[page] = end;
}

static void tune_gains(sqlite3 *database) {
    sqlite3_stmt *query =
        prepare(database,
                "select avg(abs(a.position - b.position)) from log a, log b where a.cycle % 6 = 0");
    pthread_mutex_lock(&gains);
    TKS_BEGIN("tune gains");
    require(sqlite3_step(query) == SQLITE_ROW, "tune the gains");
    stiffness += sqlite3_column_double(query, 0);
    TKS_END();
    pthread_mutex_unlock(&gains);
    sqlite3_finalize(query);
}

static void *store(void *unused) {
    pthread_setname_np(pthread_self(), "sqlite");
    sqlite3 *database = NULL;
    require(sqlite3_open(":memory:", &database) == SQLITE_OK &&
                sqlite3_exec(database,
                             "create table log(cycle integer primary key, position, drive)", NULL,
                             NULL, NULL) == SQLITE_OK,
            "make the database");
    sqlite3_stmt *insert = prepare(database, "insert into log values(?, ?, ?)");
    sqlite3_stmt *query =
        prepare(database, "select * from (select cycle, position, avg(drive) over (order by cycle "
                          "rows 100 preceding) from log) where cycle >= ?");
    for (int page = 0; page < PAGES; page++) {
        wait_for(&sampled, page + 1);
        TKS_SCOPE("store page");
        TKS_FLOW_STEP("page", page);
        insert_page(insert, page);
        export_page(query, page);
        if (page == TUNING_PAGE)
            tune_gains(database);
        raise_to(&stored, page + 1);
    }
    sqlite3_finalize(insert);
    sqlite3_finalize(query);
    sqlite3_close(database);
    return unused;
}

static void *archive(void *unused) {
    static char packed[ZSTD_COMPRESSBOUND(sizeof csv)];
    pthread_setname_np(pthread_self(), "zstd");
    for (int page = 0; page < PAGES; page++) {
        wait_for(&stored, page + 1);
        TKS_SCOPE("compress log");
        size_t size = ZSTD_compress(packed, sizeof packed, csv, csv_ends[page], 15);
        require(!ZSTD_isError(size), "compress");
        TKS_LOG("page %d: %zu bytes packed to %zu", page, csv_ends[page], size);
        TKS_FLOW_END("page", page);
    }
    return unused;
}

int main(void) {
    void *(*const work[])(void *) = {control, store, archive};
    pthread_t threads[3];
    tks_object_name((uintptr_t)&gains, "gains");
    for (int i = 0; i < 3; i++)
        require(pthread_create(&threads[i], NULL, work[i], NULL) == 0, "start a thread");
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
