/* A table of connections, and the work that one packet causes. */
#include <stdint.h>

enum {
    MOST_CONNECTIONS = 1 << 20,
    ESTABLISHED = 1
};

struct connection {
    uint8_t state;
    uint32_t next_sequence;
    char peer_name[56];
    uint64_t opened_at;
    uint64_t bytes;
    uint16_t window;
    char certificate_hash[64];
    uint32_t drops;
    uint64_t closed_at;
    char user[48];
    uint32_t packets;
} __attribute__((aligned(64)));

struct connection connections[MOST_CONNECTIONS];

__attribute__((noinline)) int receive(struct connection *connection, uint32_t sequence,
                                      uint16_t length)
{
    if (connection->state != ESTABLISHED)
        return -1;
    if (sequence != connection->next_sequence || length > connection->window) {
        connection->drops++;
        return -1;
    }
    connection->next_sequence += length;
    connection->bytes += length;
    connection->packets++;
    return 0;
}

int deliver(uint32_t id, uint32_t sequence, uint16_t length)
{
    return id < MOST_CONNECTIONS ? receive(&connections[id], sequence, length) : -1;
}
