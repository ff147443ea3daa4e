/* SQLite on a database in memory, parsing each statement anew. With NO_LOOKASIDE in the environment
 * every small object comes from malloc(), as in Debian's binary package. */
#include "threads.h"

#include <sqlite3.h>

/* The statistics would put a lock around malloc(). */
__attribute__((constructor)) static void configure(void)
{
    if (getenv("NO_LOOKASIDE"))
        sqlite3_config(SQLITE_CONFIG_LOOKASIDE, 0, 0);
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}

static int add_row(void *sum, int count, char **values, char **names)
{
    (void)names;
    for (int i = 0; i < count; i++)
        *(long *)sum += values[i] ? strtol(values[i], NULL, 10) : 0;
    return 0;
}

static void execute(sqlite3 *database, long *sum, const char *format, long first, long second)
{
    char *text = sqlite3_mprintf(format, first, second);
    if (sqlite3_exec(database, text, add_row, sum, NULL) != SQLITE_OK)
        require(0, sqlite3_errmsg(database));
    sqlite3_free(text);
}

static long work(long rounds)
{
    sqlite3 *database;
    long sum = 0;
    require(sqlite3_open(":memory:", &database) == SQLITE_OK, "no database");
    for (long round = 0; round < rounds; round++) {
        execute(database, &sum,
                "BEGIN; CREATE TABLE t(id INTEGER PRIMARY KEY, kind, name);"
                "CREATE INDEX by_name ON t(name)",
                0, 0);
        for (long i = 0; i < 500; i++)
            execute(database, &sum, "INSERT INTO t VALUES(NULL, %ld, 'name' || %ld)", i % 17,
                    i * 7919 % 1009);
        for (long i = 0; i < 50; i++)
            execute(database, &sum, "UPDATE t SET kind = kind + %ld WHERE name = 'name%ld'", i, i);
        for (long i = 0; i < 5; i++)
            execute(database, &sum,
                    "SELECT count(*), length(group_concat(b.name)) FROM t a JOIN t b USING (name) "
                    "WHERE a.id > %ld GROUP BY a.kind ORDER BY 2 LIMIT %ld",
                    i, 10);
        execute(database, &sum, "DROP TABLE t; COMMIT", 0, 0);
    }
    sqlite3_close(database);
    return sum;
}
