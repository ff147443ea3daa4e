/* Calls, a jump table, vectors, floating point, atomics and thread-local data. */
struct account {
    long balance, history[4];
    double rate;
    struct account *parent;
};

_Thread_local int last_operation;
long totals[8];

__attribute__((noinline)) static void note(struct account *account, long amount)
{
    totals[amount & 7] += account->balance;
}

void mixture(struct account *account, int operation, long amount)
{
    last_operation = operation;
    switch (operation) {
    case 0:
        __atomic_fetch_add(&account->balance, amount, __ATOMIC_SEQ_CST);
        break;
    case 1:
        account->history[amount & 3] = __atomic_exchange_n(&account->balance, 0, __ATOMIC_SEQ_CST);
        break;
    case 2:
        *account = *account->parent;
        break;
    case 3:
        if (account->rate > 0.5)
            account->rate *= 0.9;
        break;
    case 4:
        note(account->parent, amount);
        break;
    }
    __builtin_prefetch(account + 1);
}
