// Functions that are distilled together share what was read of the files, and yet each gets the
// file that it would get alone. Names of statics and aliases, notes, and the members that are taken
// from an archive all depend on the function.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %clang -O1 -g -fPIC -c %s -o first.o
// RUN: %clang -O1 -g -fPIC -c %s -DSECOND -o second.o
// RUN: %clang -shared first.o second.o -o both.so && ar rcs both.a first.o second.o
// DEFINE: %{inputs} =
// DEFINE: %{check} = rm -rf alone together && mkdir alone && \
// DEFINE:   %linewise distill %{inputs} -f another,bump,choose,count,other,pass -o together && \
// DEFINE:   echo another bump choose count other pass \
// DEFINE:     | xargs -n 1 %linewise distill %{inputs} -o alone -f && \
// DEFINE:   diff -r alone together
//
// REDEFINE: %{inputs} = first.o second.o
// RUN: %{check}
// REDEFINE: %{inputs} = both.so
// RUN: %{check}
// REDEFINE: %{inputs} = both.a
// RUN: %{check}
// REDEFINE: %{inputs} = second.o both.a
// RUN: %{check}

static volatile int shared;

#ifdef SECOND
int other(void)
{
    return shared;
}
#else
int other(void);

__attribute__((noinline)) int count(void)
{
    static int calls;
    return ++calls + shared;
}

int another(void) __attribute__((alias("count")));

int bump(void)
{
    return count() + other();
}

static void *resolve(void)
{
    return (void *)bump;
}

int chosen(void) __attribute__((ifunc("resolve")));

int choose(void)
{
    return chosen() + 1;
}

int pass(void)
{
    return chosen() + count();
}
#endif
