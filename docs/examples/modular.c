/* A server in miniature. Its modules are in a table, its settings are in a pool, and the request
 * `reload` has it read its configuration again. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct pool {
    char *next, *end;
};

struct site {
    long (*handler)(const struct site *, long);
    long factor;
    int is_verbose;
};

__attribute__((noinline)) static void *take(struct pool *pool, size_t size)
{
    if ((size_t)(pool->end - pool->next) < size)
        abort();
    void *block = pool->next;
    pool->next += size;
    return memset(block, 0, size);
}

static long multiply(const struct site *site, long number)
{
    return number * site->factor;
}

static long divide(const struct site *site, long number)
{
    puts("dividing");
    return number / site->factor;
}

static const struct module {
    const char *name;
    long (*handler)(const struct site *, long);
} modules[] = {{"multiply", multiply}, {"divide", divide}, {0}};

__attribute__((noinline)) static struct site *configure(struct pool *pool, const char *path)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return NULL;
    struct site *site = take(pool, sizeof *site);
    for (char line[64]; fgets(line, sizeof line, file);) {
        site->is_verbose |= strcmp(line, "verbose\n") == 0;
        for (const struct module *module = modules; module->name; module++)
            if (strncmp(line, module->name, strlen(module->name)) == 0) {
                site->handler = module->handler;
                site->factor = strtol(line + strlen(module->name), NULL, 10);
            }
    }
    fclose(file);
    return site;
}

static volatile sig_atomic_t is_stopping;

static void stop(int number)
{
    is_stopping = number;
}

int main(int argc, char **argv)
{
    static _Alignas(16) char memory[4096];
    struct pool pool = {memory, memory + sizeof memory};
    struct site *site = argc == 2 ? configure(&pool, argv[1]) : NULL;
    if (!site)
        return 1;
    signal(SIGUSR1, stop);
    for (char line[64]; !is_stopping && fgets(line, sizeof line, stdin); fflush(stdout)) {
        if (site->is_verbose)
            printf("asked for %s", line);
        if (strcmp(line, "reload\n") == 0) {
            struct site *next = configure(&pool, argv[1]);
            site = next ? next : site;
        } else if (strcmp(line, "stop\n") == 0) {
            raise(SIGUSR1);
        } else {
            printf("%ld\n", site->handler(site, strtol(line, NULL, 10)));
        }
    }
    return 0;
}
