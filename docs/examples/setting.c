/* Adds up multiples of a factor that it reads from a file. Half-way through, another thread changes
 * the factor to the number on standard input, if there is one. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static long factor = 1;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t halfway;

static void *change(void *unused)
{
    char line[32];
    pthread_barrier_wait(&halfway);
    pthread_mutex_lock(&lock);
    if (fgets(line, sizeof line, stdin))
        factor = strtol(line, NULL, 10);
    pthread_mutex_unlock(&lock);
    pthread_barrier_wait(&halfway);
    return unused;
}

int main(int argc, char **argv)
{
    FILE *file = argc == 2 ? fopen(argv[1], "r") : NULL;
    if (!file || fscanf(file, "factor = %ld", &factor) != 1)
        perror("the factor stays 1");
    if (file)
        fclose(file);

    pthread_t thread;
    pthread_barrier_init(&halfway, NULL, 2);
    pthread_create(&thread, NULL, change, NULL);
    long sum = 0;
    for (long i = 0; i < 1000; i++) {
        if (i == 500) {
            pthread_barrier_wait(&halfway);
            pthread_barrier_wait(&halfway);
        }
        pthread_mutex_lock(&lock);
        sum += i * factor;
        pthread_mutex_unlock(&lock);
    }
    pthread_join(thread, NULL);
    printf("%ld\n", sum);
    return 0;
}
